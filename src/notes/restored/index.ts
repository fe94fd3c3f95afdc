// Gives what a compiler generated, and an obfuscator renamed, the compiler's names again. All else then treats it as any other.
// Each top-level type is worked out when one of its names is first read.

import { symbolAt } from '../../analysis/describe.ts';
import { isAsCompiled } from '../../compiler/shapes/index.ts';
import { BadImageError } from '../../metadata/blob.ts';
import { NO_RENAMING, type Renaming } from '../../metadata/renaming.ts';
import { Col, makeToken, rowOf, Table, tableOf } from '../../metadata/schema.ts';
import { Method } from '../../symbols/members.ts';
import type { Module } from '../../symbols/module.ts';
import { NO_TYPES } from '../../symbols/type.ts';
import { TypeDef } from '../../symbols/type-def.ts';
import { isolatedModule } from '../../symbols/type-system.ts';
import { entryIn } from '../model.ts';
import { Code, withNested } from './code.ts';
import { Kind, kindByDeclaration } from './declarations.ts';
import type { Evidence } from './evidence.ts';
import { Functions } from './functions.ts';
import type { PresentNames, Spellings } from './spelling.ts';
import { nameAnonymousType, nameBackingFields, nameDataHolder, nameFixedBuffers } from './storage.ts';

/** Names that are sure to differ, whatever the assembly has. */
const TRIAL_NAMES: PresentNames = { of: ({ token }) => `m${token}`, ofParameter: (_, { index }) => `p${index}` };

interface Proposal {
  readonly spellings: Spellings;
  readonly functions: Functions | null;
  /** Of an anonymous type. */
  readonly properties: readonly string[] | null;
}

const NOTHING: Proposal = { spellings: new Map(), functions: null, properties: null };

function spelled({ spellings }: Proposal, token: number, names: PresentNames): string | undefined {
  const spelling = spellings.get(token);
  return typeof spelling === 'function' ? spelling(names) : spelling;
}

export class RestoredNames {
  private readonly evidence: Evidence;
  private readonly module: Module;
  private readonly isKept: (token: number) => boolean;
  private readonly names: PresentNames;
  private readonly proposed = new Map<TypeDef, Proposal>();
  private readonly accepted = new Map<TypeDef, Proposal>();
  private trial: Module | null = null;

  /** `isKept` tells what has a note, and so stays a declaration of its own. */
  constructor(evidence: Evidence, isKept: (token: number) => boolean, names: PresentNames) {
    this.evidence = evidence;
    this.module = evidence.module;
    this.isKept = isKept;
    this.names = names;
  }

  /** A type's is without its arity. */
  of(token: number): string | undefined {
    const home = this.homeOf(token);
    return home ? spelled(this.acceptedIn(home), token, this.names) : undefined;
  }

  /** For the constructor of an anonymous type, whose parameters may have no rows. */
  ofParameter(methodToken: number, index: number): string | undefined {
    const method = symbolAt(this.module, methodToken);
    return method instanceof Method && method.isConstructor ? this.acceptedIn(method.declaring.outermost).properties?.[index] : undefined;
  }

  private homeOf(token: number): TypeDef | null {
    const isParameter = tableOf(token) === Table.Param;
    const owner = isParameter ? makeToken(Table.MethodDef, this.module.metadata.listOwner(Col.MethodDefParamList, rowOf(token))) : token;
    const symbol = symbolAt(this.module, owner);
    if (symbol === null || !(symbol instanceof TypeDef)) return symbol?.declaring.outermost ?? null;
    return symbol.declaring !== null || kindByDeclaration(symbol) !== null ? symbol.outermost : null;
  }

  private proposedIn(home: TypeDef): Proposal {
    return entryIn(this.proposed, home, () => orNothing(() => this.propose(home)));
  }

  private acceptedIn(home: TypeDef): Proposal {
    return entryIn(this.accepted, home, () => orNothing(() => this.accept(home)));
  }

  private propose(home: TypeDef): Proposal {
    const { evidence, isKept } = this;
    const types = withNested(home);
    const hasParts = (def: TypeDef): boolean =>
      def.properties.length + def.events.length + def.nestedTypes.length > 0 ||
      kindByDeclaration(def) !== null ||
      def.methods.some((method) => method.isCompilerGenerated);
    if (!types.some(hasParts)) return NOTHING;
    const code = new Code(home);
    const kind = evidence.isDisguised(home) ? kindByDeclaration(home) : null;
    if (kind !== null) {
      const spellings: Spellings = new Map();
      if (kind === Kind.Data) nameDataHolder(home, spellings);
      const properties = kind === Kind.Anonymous ? nameAnonymousType(code, home, spellings) : null;
      const isNoted = [...spellings.keys(), ...home.fields.map(({ token }) => token)].some(isKept);
      return spellings.size === 0 || isNoted ? NOTHING : { spellings, functions: null, properties };
    }
    const functions = new Functions(evidence, home, code, isKept);
    return { spellings: this.spell(home, functions), functions, properties: null };
  }

  private spell(home: TypeDef, functions: Functions): Spellings {
    const spellings = functions.spell();
    for (const def of withNested(home).filter((type) => !functions.kinds.has(type))) {
      nameBackingFields(this.evidence, functions.code, def, this.isKept, spellings);
      nameFixedBuffers(def, this.isKept, spellings);
    }
    return spellings;
  }

  /** Keeps the types that, under the proposed names, have no member or code but what a compiler gives them. */
  private accept(home: TypeDef): Proposal {
    const proposal = this.proposedIn(home);
    const { functions } = proposal;
    const fails = ({ token }: TypeDef): boolean => !isAsCompiled(this.trialModule().typeDef(rowOf(token)));
    if (functions === null) return proposal === NOTHING || fails(home) ? NOTHING : proposal;
    const failed = [...functions.kinds.keys()].filter(fails);
    for (const def of failed) functions.drop(def);
    return { ...proposal, functions: null, spellings: failed.length === 0 ? proposal.spellings : this.spell(home, functions) };
  }

  /** The assembly under the proposed names. */
  private trialModule(): Module {
    const { module } = this;
    const nameAt = (column: Col, row: number): string | undefined => {
      let token = makeToken(column >> 4, row);
      if (column === Col.MemberRefName) {
        const { definition } = module.member(token, NO_TYPES, NO_TYPES);
        token = definition.module === module ? definition.token : 0;
      } else if (column !== Col.TypeDefName && column !== Col.FieldName && column !== Col.MethodDefName) return undefined;
      const home = this.homeOf(token);
      return home ? spelled(this.proposedIn(home), token, TRIAL_NAMES) : undefined;
    };
    const renaming: Renaming = { ...NO_RENAMING, original: module.file, string: nameAt };
    this.trial ??= isolatedModule(module.file.renamed(renaming));
    return this.trial;
  }
}

/** Damage is reported where the type is printed. */
function orNothing(make: () => Proposal): Proposal {
  try {
    return make();
  } catch (error) {
    if (error instanceof BadImageError) return NOTHING;
    throw error;
  }
}
