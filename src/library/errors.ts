/** An option has a value that means nothing. The message is fit to show to a user. */
export class OptionError extends Error {}

/** The .NET SDK is needed and not installed. The message is fit to show to a user. */
export class SdkError extends Error {}

/** Notes cannot be read, or a rename is refused. The message is fit to show to a user. */
export class NotesError extends Error {}

/** A name matches no type or member, or several. The message is fit to show to a user. */
export class LookupError extends Error {
  readonly isAmbiguous: boolean;
  /** Everything that the name matches, or else the nearest names. */
  readonly candidates: readonly string[];

  constructor(message: string, isAmbiguous: boolean, candidates: readonly string[]) {
    super(message);
    this.isAmbiguous = isAmbiguous;
    this.candidates = candidates;
  }
}

export function reasonOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
