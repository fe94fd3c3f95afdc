// Names in Roslyn's manner for generated code that an obfuscator has renamed. `owner` is the name of the author's method.

export const RESTORED_NAMES = {
  instance: '<>9',
  singleton: (number: number) => `<>c__${number}`,
  closure: (method: number, number: number) => `<>c__DisplayClass${method}_${number}`,
  link: (number: number) => `CS$<>8__locals${number}`,
  /** A captured variable whose name is lost. */
  variable: (number: number) => `<>5__${number}`,
  cache: (number: number) => `<>9__${number}`,
  oldCache: (number: number) => `CS$<>9__CachedAnonymousMethodDelegate${number}`,
  groupCaches: (number: number) => `<>O${number}`,
  groupCache: (number: number) => `<${number}>__Method`,
  lambda: (owner: string, numbers: string) => `<${owner}>b__${numbers}`,
  localFunction: (owner: string, name: string, numbers: string) => `<${owner}>g__${name}|${numbers}`,
  machine: (owner: string, number: number) => `<${owner}>d__${number}`,
  callSites: (number: number) => `<>o__${number}`,
  callSite: (number: number) => `<>p__${number}`,
  dataHolder: '<PrivateImplementationDetails>',
  dataType: (number: number) => `__StaticArrayInitTypeSize=${number}`,
  fixedBuffer: (field: string) => `<${field}>e__FixedBuffer`,
  anonymousField: (property: string) => `<${property}>i__Field`,
} as const;
