// What `unlower ui` tells the page. On any other host the list of inputs is an empty file.

/** The address that is printed holds the run's secret under this name. */
export const KEY_PARAMETER = 'key';
/** Each request for the addresses below sends the secret in this header. */
export const KEY_HEADER = 'x-unlower-key';

export const INPUTS_URL = 'inputs.json';
/** With `?input=ID&name=ASSEMBLY`, it gives a `ServedAssembly` or null. With `&runtime=true`, the installed runtime's comes first. */
export const REFERENCE_URL = 'reference';
/** With `?id=ID&name=FILE`, it gives the bytes as they were when first asked for. With `&fresh=true`, as they are now. */
export const FILE_URL = 'file';
/** Gives a `RebuiltAssembly` for each input that has changed on disk. */
export const REBUILT_URL = 'rebuilt';

/** Gives `ServedNotes`, or null without `--notes` and on any other host. A POST of a list of `NoteChange`s changes the file. */
export const NOTES_URL = 'served-notes.json';

export const SERVER_GONE =
  'The server of this page no longer answers. If unlower ui was stopped, start it again and open the address that it prints.';
export const WRONG_KEY = "To see the server's files, open the whole address that unlower ui printed.";

export interface ServedAssembly {
  readonly id: number;
  readonly path: string;
  /** The assembly's own name first, then those of its symbols and documentation. */
  readonly files: readonly string[];
  /** The paths, from its folder, of what its project takes along: satellites, settings and content. */
  readonly published: readonly string[];
  readonly isFramework: boolean;
}

export interface RebuiltAssembly extends ServedAssembly {
  /** It differs from build to build. */
  readonly stamp: string;
}

export interface ServedNotes {
  readonly path: string;
  readonly text: string;
}
