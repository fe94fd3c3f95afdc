/** The numbers of BSD's sysexits, and the 1 of `diff` and `grep`. */
export enum Status {
  Fine = 0,
  /** It ran well, and the answer is no: something differs, or nothing was found. */
  No = 1,
  Misuse = 64,
  BadInput = 65,
  /** Something that must be installed is not. */
  Unavailable = 69,
  Incomplete = 70,
  CannotWrite = 73,
}

/** Kinds of work that run different code. The code cache is saved again after the first run of each. */
export enum Workload {
  None = 0,
  List = 1,
  Il = 2,
  Part = 4,
  Text = 8,
  Project = 16,
  Info = 32,
  Lambda = 64,
  Verify = 128,
  Search = 0x100,
  Usages = 0x200,
  Diff = 0x400,
  CodeSearch = 0x800,
  Check = 0x1000,
  Upgrade = 0x2000,
  Xaml = 0x4000,
  /** The first of a bit for each doubling of a whole input's size, so that the cache comes to know the constructs of several. */
  Size = 0x8000,
  Pdb = 0x800000,
  Trace = 0x1000000,
}

export interface Outcome {
  readonly status: Status;
  readonly workloads: number;
}
