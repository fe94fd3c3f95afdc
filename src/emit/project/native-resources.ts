// A program's icon and application manifest, from the Win32 resources of its image.

import { BlobReader } from '../../metadata/blob.ts';
import { DirectoryIndex, type Image } from '../../metadata/pe.ts';

enum ResourceType {
  Icon = 3,
  IconGroup = 14,
  Manifest = 24,
}

const OFFSET_MASK = 0x7fffffff;
const ICON_HEADER_SIZE = 6;
const ICON_ENTRY_SIZE = 16;

/** The tree has three levels: type, id and language. Null takes the first entry of a level. */
function findResource(image: Image, type: ResourceType, id: number | null): Uint8Array | null {
  const root = image.directory(DirectoryIndex.Resources);
  if (!root) return null;
  let offset = 0;
  for (const wanted of [type, id, null]) {
    const table = image.at(root.rva + offset + 12);
    let left = table.u16() + table.u16();
    for (; left > 0; left--) {
      const key = table.u32();
      offset = table.u32() & OFFSET_MASK;
      if (wanted === null || key === wanted) break;
    }
    if (left === 0) return null;
  }
  const leaf = image.at(root.rva + offset);
  const data = image.at(leaf.u32());
  return data.take(leaf.u32());
}

export function manifestOf(image: Image): Uint8Array | null {
  return findResource(image, ResourceType.Manifest, null);
}

/** An `.ico` file: the group's directory, with each picture's id replaced by its place in the file. */
export function iconOf(image: Image): Uint8Array | null {
  const group = findResource(image, ResourceType.IconGroup, null);
  if (!group) return null;
  const reader = new BlobReader(group, 4);
  const entries = Array.from({ length: reader.u16() }, () => ({
    description: reader.take(12),
    picture: findResource(image, ResourceType.Icon, reader.u16()),
  }));
  let at = ICON_HEADER_SIZE + entries.length * ICON_ENTRY_SIZE;
  const size = entries.reduce((sum, { picture }) => sum + (picture?.length ?? Number.POSITIVE_INFINITY), at);
  if (size > image.bytes.length) return null;
  const file = new Uint8Array(size);
  file.set(group.subarray(0, ICON_HEADER_SIZE));
  entries.forEach(({ description, picture }, i) => {
    const entry = ICON_HEADER_SIZE + i * ICON_ENTRY_SIZE;
    file.set(description, entry);
    new DataView(file.buffer).setUint32(entry + description.length, at, true);
    file.set(picture ?? [], at);
    at += picture?.length ?? 0;
  });
  return file;
}
