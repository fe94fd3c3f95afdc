// Renames all that an assembly does not need to keep, as obfuscators do, by listing it under new names and assembling that.

import { membersOf } from '../../src/analysis/describe.ts';
import { Listing } from '../../src/il/listing.ts';
import type { AssemblyFile } from '../../src/metadata/assembly-file.ts';
import { NO_RENAMING } from '../../src/metadata/renaming.ts';
import { Col, makeToken } from '../../src/metadata/schema.ts';
import { Event, Field, Method, Property } from '../../src/symbols/members.ts';
import { NO_TYPES } from '../../src/symbols/type.ts';
import { isolatedModule } from '../../src/symbols/type-system.ts';
import { assemble } from '../support/ilasm.ts';

export interface Obfuscation {
  /** `letters` are `a`, `b` and so on, afresh in each type. */
  readonly names: 'invisible' | 'letters';
  /** Also takes away the compiler's marks and the names of parameters. */
  readonly strips: boolean;
  /** The names of the types and members that it leaves alone. */
  readonly keeps?: RegExp;
}

const NAME_COLUMNS = [Col.TypeDefName, Col.FieldName, Col.MethodDefName, Col.PropertyName, Col.EventName, Col.ParamName];
/** The bytes of its value may take several lines, each with a comment. */
const MARK = /^ *\.custom .*\.(CompilerGenerated|\w+StateMachine|DebuggerBrowsable)Attribute::.*\n( *[\dA-F]{2} .*\n)*( *\).*\n)?/gm;

function nameFor(number: number, { names }: Obfuscation): string {
  const digits = names === 'letters' ? 'abcdefghijklmnopqrstuvwxyz' : '\u200b\u200c\u200d\u2060';
  return [...number.toString(digits.length)].map((digit) => digits[Number.parseInt(digit, digits.length)]).join('');
}

/** Only nested and generated types are renamed, so that a test can find the others. */
export async function obfuscated(file: AssemblyFile, how: Obfuscation): Promise<string> {
  const module = isolatedModule(file);
  const names = new Map<number, string>();
  let count = 0;
  for (const def of module.allTypes.slice(1)) {
    if (def.isEnum || /Attribute$/.test(def.outermost.name) || def.namespace.startsWith('System')) continue;
    const rename = ({ token, name }: { token: number; name: string }, number: number, suffix = '') =>
      how.keeps?.test(name) || names.set(token, nameFor(number, how) + suffix);
    if (def.declaring ? def.name.startsWith('<') || def.isSealed : /^<(>f__AnonymousType|Private)/.test(def.name))
      rename(def, 100 + count++, def.metadataName.slice(def.name.length));
    for (const [i, member] of membersOf(def).entries()) {
      const method = member instanceof Property || member instanceof Event ? member.accessor : member instanceof Method ? member : null;
      const isBound = method && (method.isVirtual ? method.explicitOverrides.length === 0 || !def.name.startsWith('<') : !method.hasBody);
      const isKept = /^(\.c?ctor|Main|op_.*|Get(Async)?Enumerator|GetAwaiter|GetResult|(get_)?(IsCompleted|Item))$/.test(member.name);
      if (member instanceof Field || !(isBound || isKept)) rename(member, how.names === 'letters' ? i : count++);
      if (member instanceof Method && !def.isDelegate)
        for (const { token, index } of member.parameters) names.set(token, how.strips ? '' : nameFor(index, how));
    }
  }
  const string = (column: Col, row: number) => {
    const token = makeToken(column >> 4, row);
    if (column !== Col.MemberRefName) return NAME_COLUMNS.includes(column) ? names.get(token) : undefined;
    const { definition } = module.member(token, NO_TYPES, NO_TYPES);
    return definition.isMissing ? undefined : names.get(definition.token);
  };
  // A listing would look through a file that says that it is renamed.
  const listing = new Listing(Object.assign(file.renamed({ ...NO_RENAMING, original: file, string }), { renaming: null }));
  const text =
    listing.header() +
    listing
      .topLevelTypes()
      .map((type) => listing.declaration(type))
      .join('');
  return assemble(how.strips ? text.replace(MARK, '') : text, {
    name: module.name,
  });
}
