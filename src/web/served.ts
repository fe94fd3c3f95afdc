// What `unlower ui` tells the page. On any other host the list of inputs is an empty file.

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
