import { type ReactElement, useState } from 'react';
import { reasonOf } from '../../library/errors.ts';
import { adviceOnMissing } from '../../library/missing-references.ts';
import { Sideline, STOPPED } from './engine.ts';
import { save } from './files.ts';
import { dialectOf } from './route.ts';
import { current, notify } from './store.ts';
import { Tool } from './widgets.tsx';

export function ExportButton({ assembly, name }: { assembly: string; name: string }): ReactElement {
  const [work, setWork] = useState<{ sideline: Sideline; done: number } | null>(null);
  const start = async (): Promise<void> => {
    const sideline = new Sideline();
    setWork({ sideline, done: 0 });
    try {
      const { zip, failures, notes, ...missing } = await sideline.run((service) =>
        service.project(assembly, dialectOf(current().route), (done) => setWork({ sideline, done })),
      );
      save(`${name}.zip`, zip);
      for (const note of [...notes, ...adviceOnMissing(missing, 'drop them here')]) notify(note);
      if (failures.length > 0) notify(`Members that could not be decompiled, and are marked in the project: ${failures.length}`);
    } catch (error) {
      notify(reasonOf(error) === STOPPED ? `The export of ${name} was stopped.` : error);
    }
    sideline.stop();
    setWork(null);
  };
  // The button changes under the pointer, so the second click of two would undo the first.
  return work ? (
    <Tool glyph="close" title="Stop the export" onClick={({ detail }) => detail > 1 || work.sideline.stop()}>
      <progress aria-label="Export" value={work.done} />
    </Tool>
  ) : (
    <Tool glyph="save" title={`Save ${name} as a C# project, in a zip`} onClick={({ detail }) => detail > 1 || start()}>
      Project
    </Tool>
  );
}
