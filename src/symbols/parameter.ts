import { ParamFlags } from '../metadata/flags.ts';
import { Col, makeToken, Table } from '../metadata/schema.ts';
import type { ConstantValue } from '../metadata/signatures.ts';
import { Entity, IS_READ_ONLY } from './entity.ts';
import type { Method } from './members.ts';
import type { Type } from './type.ts';

export enum RefKind {
  None,
  Ref,
  Out,
  In,
  RefReadOnly,
}

/** A parameter of a method's definition, or at index -1 its return value. Its type is in `method.parameterTypes`. */
export class Parameter extends Entity {
  /** Empty where the metadata gives none. */
  readonly name: string;
  readonly index: number;
  readonly flags: number;
  readonly refKind: RefKind;

  /** `type` is as the signature has it. */
  constructor(method: Method, row: number, index: number, type: Type) {
    super(method.module, row && makeToken(Table.Param, row));
    const md = method.module.metadata;
    this.name = row ? md.string(Col.ParamName, row) : (method.module.file.renaming?.parameterName(method.token, index) ?? '');
    this.index = index;
    this.flags = row && md.get(Col.ParamFlags, row);
    this.refKind = type.isByRef
      ? (inheritedRefKind(method, index) ?? guessedRefKind(method, index) ?? this.kindOfReference())
      : RefKind.None;
  }

  get isOptional(): boolean {
    return (this.flags & ParamFlags.Optional) !== 0;
  }

  get isParams(): boolean {
    return this.hasAttribute('System.ParamArrayAttribute') || this.hasAttribute('System.Runtime.CompilerServices.ParamCollectionAttribute');
  }

  get constant(): ConstantValue | undefined {
    return this.module.constantOf(this.token);
  }

  private kindOfReference(): RefKind {
    if ((this.flags & (ParamFlags.In | ParamFlags.Out)) === ParamFlags.Out) return RefKind.Out;
    if (this.hasAttribute(IS_READ_ONLY)) return this.index < 0 ? RefKind.RefReadOnly : RefKind.In;
    return this.hasAttribute('System.Runtime.CompilerServices.RequiresLocationAttribute') ? RefKind.RefReadOnly : RefKind.Ref;
  }
}

/** Other languages need not repeat `out` or its absence on an override or implementation. C# must, so the input's take their base's. */
function inheritedRefKind(method: Method, index: number): RefKind | null {
  if (index < 0 || !method.isVirtual || method.module !== method.module.system.main || method.declaring.isInterface) return null;
  const base = method.overridden ?? method.explicitOverrides.find(({ owner }) => owner.isInterface);
  const kind = base && !base.isMissing ? base.parameters[index]?.refKind : null;
  return kind === RefKind.Out || kind === RefKind.Ref ? kind : null;
}

/** A reference to a method does not tell `out` from `ref`, so a stand-in goes by the conventions for its name. */
function guessedRefKind({ isMissing, name, signature }: Method, index: number): RefKind | null {
  if (!isMissing || index < 0) return null;
  const isLast = index === signature.parameterTypes.length - 1;
  return name === 'Deconstruct' || (isLast && /^Try[A-Z]/.test(name)) ? RefKind.Out : null;
}
