// What naming a type or member tells of the constructs that a body may hold.

import { isBaseCallName } from '../../compiler/names/closures.ts';
import { isMachineName } from '../../compiler/names/machines.ts';
import { hasBracket, isBackingFieldName } from '../../compiler/names/members.ts';
import { unionOf } from '../../csharp/unions.ts';
import { Known } from '../../symbols/known.ts';
import { type Field, Method } from '../../symbols/members.ts';
import type { Type } from '../../symbols/type.ts';
import { Feature } from '../body.ts';

export function featuresOfType(type: Type): number {
  const { def, known } = type;
  if (def === null) return Feature.None;
  if (known === Known.None) {
    const { metadataName } = def;
    if (hasBracket(metadataName)) return isMachineName(metadataName) ? Feature.MachinePart : Feature.Generated;
    return def.declaring !== null && def.isCompilerGenerated ? Feature.Generated : Feature.None;
  }
  if (known === Known.Nullable) return Feature.Nullable;
  if (known >= Known.ValueTuple1 && known <= Known.ValueTuple8) return Feature.Tuple;
  switch (known) {
    case Known.Span:
    case Known.ReadOnlySpan:
    case Known.ImmutableCollectionsMarshal:
      return Feature.Collections;
    case Known.Index:
    case Known.Range:
      return Feature.Ranges;
    case Known.FormattableStringFactory:
      return Feature.Text;
    case Known.Activator:
      return Feature.Activator;
    case Known.Expression:
      return Feature.ExpressionTree;
    default:
      return known === Known.CallSiteOfT ? Feature.Dynamic : Feature.None;
  }
}

export function featuresOfMember(member: Method | Field): number {
  const { owner, name } = member;
  const ofOwner = featuresOfType(owner);
  if (member.isMissing && member instanceof Method && member.parameterTypes.some(({ isByRef }) => isByRef))
    return ofOwner | featuresOfName(name, owner.known) | Feature.MissingReferenceParameter;
  if (name === 'get_Value' && unionOf(owner) !== null) return ofOwner | Feature.Unions;
  return ofOwner === Feature.MachinePart ? ofOwner : ofOwner | featuresOfName(name, owner.known);
}

function featuresOfName(name: string, owner: Known): number {
  if (name[0] === '$' && isBaseCallName(name)) return Feature.Generated | Feature.BaseCall;
  if (hasBracket(name)) {
    if (isBackingFieldName(name)) return Feature.None;
    return isBaseCallName(name) ? Feature.Generated | Feature.BaseCall : Feature.Generated;
  }
  if (owner === Known.String && (name === 'Concat' || name === 'Format')) return Feature.Text;
  if (owner === Known.Array && name === 'Empty') return Feature.Collections;
  if (owner === Known.RuntimeHelpers && name === 'GetSubArray') return Feature.Ranges;
  if (owner === Known.RuntimeHelpers && name === 'get_OffsetToStringData') return Feature.Pinned;
  if (name === 'GetEnumerator' || name === 'GetAsyncEnumerator') return Feature.Enumerator;
  return name === 'Deconstruct' ? Feature.Tuple : name.startsWith('op_Checked') ? Feature.Checked : Feature.None;
}
