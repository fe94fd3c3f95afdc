// What `unlower ui` tells the page. On any other host the list of inputs is an empty file.

/** The address that is printed holds the run's secret under this name. */
export const KEY_PARAMETER = 'key';
/** Each request for the three addresses below sends the secret in this header. */
export const KEY_HEADER = 'x-unlower-key';

export const INPUTS_URL = 'inputs.json';
/** With `?input=ID&name=ASSEMBLY`, it gives a `ServedAssembly` or null. With `&runtime=true`, the installed runtime's comes first. */
export const REFERENCE_URL = 'reference';
/** With `?id=ID&name=FILE`, it gives the bytes. */
export const FILE_URL = 'file';

export interface ServedAssembly {
  readonly id: number;
  readonly path: string;
  /** The assembly's own name first, then those of its symbols and documentation. */
  readonly files: readonly string[];
  readonly isFramework: boolean;
}
