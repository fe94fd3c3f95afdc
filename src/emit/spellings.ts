import { hasGeneratedName } from '../compiler/names/types.ts';
import { identifier, isReservedForTypes } from '../csharp/identifiers.ts';
import { type Namespace, NamespaceIndex } from '../csharp/namespace-index.ts';
import { escapeInvisible } from '../csharp/print/literals.ts';
import type { Syntax } from '../csharp/syntax.ts';
import type { Context } from '../ir/context.ts';
import type { Member } from '../symbols/members.ts';
import type { TypeDef } from '../symbols/type-def.ts';
import { distinctName } from './declarations/renames.ts';
import { nameKey } from './enclosing-names.ts';
import { aliasFor } from './referenced.ts';

export interface TypeSpelling {
  /** The simple name, escaped. */
  readonly text: string;
  /** What a lookup of that name goes by. */
  readonly key: string;
  readonly container: Namespace;
  /** The `extern alias` that it must be named through. */
  readonly alias: string | undefined;
  readonly isGenerated: boolean;
}

const byContext = new WeakMap<Context, Spellings>();

/** The part of writing a name that is the same wherever it stands, and so is worked out once. */
export class Spellings {
  /** The members whose name is the same at every use, and needs nothing else in the text. See `memberName`. */
  readonly plainMembers = new Map<Member, Syntax>();
  private readonly context: Context;
  private readonly identifiers = new Map<string, string>();
  private readonly types = new Map<TypeDef, TypeSpelling>();

  static of(context: Context): Spellings {
    let spellings = byContext.get(context);
    if (!spellings) {
      spellings = new Spellings(context);
      byContext.set(context, spellings);
    }
    return spellings;
  }

  private constructor(context: Context) {
    this.context = context;
  }

  identifier(text: string): string {
    return this.identifiers.get(text) ?? this.spell(text);
  }

  typeIdentifier(text: string): string {
    return isReservedForTypes(text) ? `@${text}` : this.identifier(text);
  }

  type(def: TypeDef): TypeSpelling {
    let spelling = this.types.get(def);
    if (spelling === undefined) {
      const text = distinctName(def);
      spelling = {
        text: this.typeIdentifier(text),
        key: nameKey(text, def.arity),
        container: NamespaceIndex.of(this.context.system).get(def.namespace),
        alias: def.declaring === null ? aliasFor(def) : undefined,
        isGenerated: hasGeneratedName(def),
      };
      this.types.set(def, spelling);
    }
    return spelling;
  }

  private spell(text: string): string {
    const spelled = this.context.settings.isLoweredView && text.includes('<') ? escapeInvisible(text) : identifier(text);
    this.identifiers.set(text, spelled);
    return spelled;
  }
}
