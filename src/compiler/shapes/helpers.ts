// The methods of `<PrivateImplementationDetails>`, and the lists that a collection expression makes for a read-only interface.

import type { Method } from '../../symbols/members.ts';
import type { TypeDef } from '../../symbols/type-def.ts';
import { isBracketed } from '../names/members.ts';
import { fitsEitherWay, hasShape, NOT_SUPPORTED, OBJECT_CONSTRUCTOR, simpleName, unlessDamaged, wordsOf } from './words.ts';

const SEED = '-2128831035 =v0';
const MIX = 'v0 xor 16777619 mul =v0 v1 1 add =v1 v1';
const SPAN_HASH = `${SEED} 0 =v1 br:14 &a1 v1 call:(ReadOnly)?Span::get_Item ldind.u2 ${MIX} &a1 call:(ReadOnly)?Span::get_Length (blt:-16|bge:2 br:-17) v0 ret`;
const STRING_HASH =
  `(${SEED} a1 brfalse:2[01]|a1 brfalse:2[23] ${SEED}) 0 =v1 br:13 a1 v1 call:String::get_Chars ${MIX} ` +
  'a1 call:String::get_Length (blt:-15|bge:2 br:-16) v0 ret';
/** The compiler of .NET 11 first reads a byte of the buffer, so that a null reference throws. */
const FIRST = '(a1 ldind.u1 pop )?a1 call:Unsafe::As';
const FIRST_READ_ONLY = '(a1 ldind.u1 pop )?a1 call:Unsafe::AsRef call:Unsafe::As';

const HELPERS = new Map([
  ['ComputeStringHash', STRING_HASH],
  ['ComputeSpanHash', SPAN_HASH],
  ['ComputeReadOnlySpanHash', SPAN_HASH],
  ['InlineArrayAsSpan', `${FIRST} a2 call:MemoryMarshal::CreateSpan ret`],
  ['InlineArrayAsReadOnlySpan', `${FIRST_READ_ONLY} a2 call:MemoryMarshal::CreateReadOnlySpan ret`],
  ['InlineArrayElementRef', `${FIRST} a2 call:Unsafe::Add ret`],
  ['InlineArrayElementRefReadOnly', `${FIRST_READ_ONLY} a2 call:Unsafe::Add ret`],
  ['InlineArrayFirstElementRef', `${FIRST} ret`],
  ['InlineArrayFirstElementRefReadOnly', `${FIRST_READ_ONLY} ret`],
  ['ThrowSwitchExpressionException', 'a1 newobj:SwitchExpressionException::.ctor throw'],
  ['ThrowSwitchExpressionExceptionParameterless', 'newobj:SwitchExpressionException::.ctor throw'],
  ['ThrowInvalidOperationException', 'newobj:InvalidOperationException::.ctor throw'],
]);

/** Whether it is `<PrivateImplementationDetails>`, which holds the bytes of array initializers and the helpers. */
export function isDataHolder({ name }: TypeDef): boolean {
  return isBracketed(name) && /^<PrivateImplementationDetails>(?!F[0-9A-F]+__)/.test(name);
}

/** The name of the helper that has this method's code. */
export function helperWithShapeOf(method: Method): string | undefined {
  const takesReadOnlySpan = method.parameterTypes[0]?.def?.name === 'ReadOnlySpan';
  return [...HELPERS].find(([name, pattern]) => !(takesReadOnlySpan && name === 'ComputeSpanHash') && hasShape(method, pattern))?.[0];
}

const verdicts = new WeakMap<Method, boolean>();

/** Whether it is one of the compiler's helpers, and a call of it does nothing else. */
export function isCompilerHelper({ definition, declaring, name }: Method): boolean {
  if (!isDataHolder(declaring)) return false;
  let verdict = verdicts.get(definition);
  if (verdict === undefined) {
    const pattern = HELPERS.get(name.replace(/^\$\$method0x\w+-/, ''));
    verdict =
      declaring.methodsNamed('.cctor').length === 0 &&
      unlessDamaged(() => fitsEitherWay(definition, (method) => hasShape(method, pattern)));
    verdicts.set(definition, verdict);
  }
  return verdict;
}

/** Visual Basic's `ComputeStringHash` gives null the hash of "", where C#'s gives it 0. */
export function hashesNullAsEmpty(hash: Method): boolean {
  return wordsOf(hash).startsWith(SEED) && hash.name.endsWith('StringHash');
}

export const LIST_INTERFACES = [
  'ICollection',
  'IDisposable',
  'IEnumerable',
  'IEnumerator',
  'IList',
  'IReadOnlyCollection',
  'IReadOnlyList',
];

const ITEMS = 'this ldfld:_items';
const ITEM = 'this ldfld:_item';
const IS_ITEM = `call:EqualityComparer::get_Default ${ITEM} a1( unbox.any)? call:EqualityComparer::Equals`;
const LIST = 'call:(List|IList|ICollection|IEnumerable):';

const LIST_MEMBERS = new Map([
  ['.ctor', `${OBJECT_CONSTRUCTOR} this a1 stfld:_items? ret`],
  ['Contains', `(${ITEMS} a1 ${LIST}:Contains|${IS_ITEM}) ret`],
  ['CopyTo', `(${ITEMS} a1 a2 ${LIST}:CopyTo|a1 a2 ${ITEM} stelem|a1 ${ITEM} box a2 call:Array::SetValue) ret`],
  ['GetEnumerator', `(${ITEMS} ${LIST}:GetEnumerator|${ITEM} newobj:!?Enumerator::.ctor) ret`],
  ['IndexOf', `(${ITEMS} a1 ${LIST}:IndexOf|${IS_ITEM} brtrue:3 -1 (ret|br:2) 0) ret`],
  ['get_Count', `(${ITEMS} (ldlen conv.i4|${LIST}:get_Count)|1) ret`],
  ['get_Item', `(${ITEMS} a1 (ldelem|${LIST}:get_Item)|a1 brfalse:3 newobj:IndexOutOfRangeException::.ctor throw ${ITEM})( box)? ret`],
  ['get_IsFixedSize', '1 ret'],
  ['get_IsReadOnly', '1 ret'],
  ['get_IsSynchronized', '0 ret'],
  ['get_SyncRoot', 'this ret'],
  ...['Add', 'Clear', 'Insert', 'Remove', 'RemoveAt', 'set_Item'].map((name): [string, string] => [name, NOT_SUPPORTED]),
  // The enumerator of a list of one element.
  ['get_Current', `${ITEM}( box)? ret`],
  ['MoveNext', 'this ldfld:_moveNextCalled brtrue:# this 1 (dup =v0 stfld:_moveNextCalled v0|stfld:_moveNextCalled 1) (ret|br:2) 0 ret'],
  ['Reset', 'this 0 stfld:_moveNextCalled ret'],
  ['Dispose', 'ret'],
]);

export function isListMember(method: Method): boolean {
  return hasShape(method, LIST_MEMBERS.get(simpleName(method.name)));
}
