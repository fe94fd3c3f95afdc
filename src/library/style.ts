import { parseLanguageVersion } from '../csharp/language.ts';
import { CONSTRUCTS, type Construct, type Style } from '../csharp/settings.ts';
import type { Naming } from '../notes/model.ts';
import { OptionError } from './errors.ts';

export interface StyleOptions {
  /** The C# to keep to, as in `7.3` or `CSharp7_3`, or `latest`. The default is the one that the input was written in. */
  readonly languageVersion?: string;
  /** Leaves every construct, or the named ones, as the compiler lowered it. */
  readonly lowered?: boolean | readonly string[];
  /** Gives up the same IL for plainer code that behaves the same: undoes flattened control flow, folds constants and drops dead code. */
  readonly simplify?: boolean;
  /** @internal Constructs to do without, in text that still compiles. */
  readonly avoided?: readonly Construct[];
  /** In IL, says before each statement where the PDB has it in the source. */
  readonly sequencePoints?: boolean;
}

export interface EngineStyle extends Style {
  readonly naming?: Naming;
}

function construct(name: string): Construct {
  const found = CONSTRUCTS.find((known) => known === name.trim().toLowerCase());
  if (!found) throw new OptionError(`'${name}' is not a construct that can be lowered; choose from ${CONSTRUCTS.join(', ')}`);
  return found;
}

export function styleOf(options: StyleOptions): Style {
  const { languageVersion, lowered = false, avoided, simplify, sequencePoints } = options;
  const version = languageVersion === undefined ? undefined : parseLanguageVersion(languageVersion);
  if (version === null) throw new OptionError(`'${languageVersion}' is not a C# version; give 1 to 15, as in 7.3 or CSharp7_3, or latest`);
  return {
    languageVersion: version,
    lowered: lowered === true ? CONSTRUCTS : (lowered || []).map(construct),
    avoided,
    simplify,
    sequencePoints,
  };
}
