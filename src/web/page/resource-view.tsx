import { type ReactElement, useEffect, useState } from 'react';
import type { NamedBytes, Sheet } from '../model.ts';
import { save } from './files.ts';
import { Tool } from './widgets.tsx';

function blobOf(bytes: Uint8Array): Blob {
  return new Blob([bytes as Uint8Array<ArrayBuffer>], { type: 'application/octet-stream' });
}

function Picture({ image: { name, bytes } }: { image: NamedBytes }): ReactElement {
  const [url, setUrl] = useState<string>();
  const [size, setSize] = useState('');
  useEffect(() => {
    const made = URL.createObjectURL(blobOf(bytes));
    setUrl(made);
    return () => URL.revokeObjectURL(made);
  }, [bytes]);
  return (
    <figure>
      <img src={url} alt={name} onLoad={({ currentTarget: own }) => setSize(`, ${own.naturalWidth} × ${own.naturalHeight}`)} />
      <figcaption>{name + size}</figcaption>
    </figure>
  );
}

/** What a resource has beside its text. */
export function ResourceView({ sheet: { file, images = [], text } }: { sheet: Sheet }): ReactElement | null {
  if (!file) return null;
  return (
    <>
      <div className="bar">
        <Tool glyph="save" title="Save this resource" onClick={() => save(file.name, blobOf(file.bytes))}>
          Save {file.bytes.length} bytes
        </Tool>
      </div>
      {images.length > 0 && (
        <div className={text === '' ? 'images alone' : 'images'}>
          {images.map((image) => (
            <Picture key={image.name} image={image} />
          ))}
        </div>
      )}
    </>
  );
}
