// The members of a state machine besides `MoveNext`, as Roslyn, the C# compiler before it, mcs and Visual Basic write them.

import { ClauseKind } from '../../metadata/method-body.ts';
import type { Method } from '../../symbols/members.ts';
import type { TypeDef } from '../../symbols/type-def.ts';
import { expression, hasShape, isStub, matches, NOT_SUPPORTED, OBJECT_CONSTRUCTOR, simpleName, wordsOf } from './words.ts';

export const MACHINE_INTERFACES = [
  'IAsyncDisposable',
  'IAsyncEnumerable',
  'IAsyncEnumerator',
  'IAsyncStateMachine',
  'IDisposable',
  'IEnumerable',
  'IEnumerator',
  'IValueTaskSource',
];

const STATE = '(?:<>1__state|$PC|$State)';
const BUILDER = '(?:<>t__builder|$[bB]uilder)';
const FIRST_THREAD = '(?:<>l__initialThreadId|$InitialThreadId)';
const THREAD = '(?:call:Environment::get_CurrentManagedThreadId|call:Thread::get_CurrentThread call:Thread::get_ManagedThreadId)';
const NEW_BUILDER = `this call:@::Create stfld:${BUILDER}`;
const PROMISE = 'this ldflda:<>v__promiseOfValueOrEnd';
const SOURCE = 'call:ManualResetValueTaskSourceCore:';
const DEFAULT_IF_ENDED = `this ldfld:${STATE} -2 bne.un:5 &v0 initobj v0 ret`;
const ADVANCE = `${PROMISE} ${SOURCE}:Reset this =v1 this ldflda:${BUILDER} &v1 call:@::MoveNext`;
const NEW_TASK = 'newobj:ValueTask::.ctor ret';

const SHAPES = new Map([
  [
    '.ctor',
    `${OBJECT_CONSTRUCTOR}( ${NEW_BUILDER})?( this a1 stfld:${STATE})?( this ${THREAD} stfld:${FIRST_THREAD})?( ${NEW_BUILDER})? ret`,
  ],
  ['get_Current', 'this ldfld:(<>2__current|$[cC]urrent)( box)? ret'],
  ['Reset', NOT_SUPPORTED],
  ['SetStateMachine', `(this ldflda?:${BUILDER} a1( constrained.)? call:@::SetStateMachine )?ret`],
  ['GetResult', `${PROMISE} a1 ${SOURCE}:GetResult( pop)? ret`],
  ['GetStatus', `${PROMISE} a1 ${SOURCE}:GetStatus ret`],
  ['OnCompleted', `${PROMISE} a1 a2 a3 a4 ${SOURCE}:OnCompleted ret`],
  [
    'DisposeAsync',
    `this ldfld:${STATE} -1 blt:3 ${NOT_SUPPORTED} ${DEFAULT_IF_ENDED} this 1 stfld:<>w__disposeMode ${ADVANCE} ` +
      `this ${PROMISE} ${SOURCE}:get_Version ${NEW_TASK}`,
  ],
  [
    'MoveNextAsync',
    `${DEFAULT_IF_ENDED} ${ADVANCE} (this ${PROMISE} ${SOURCE}:get_Version|${PROMISE} ${SOURCE}:get_Version =v2 ` +
      `${PROMISE} v2 ${SOURCE}:GetStatus 1 bne.un:7 ${PROMISE} v2 ${SOURCE}:GetResult ${NEW_TASK} this v2) ${NEW_TASK}`,
  ],
]);

/** `GetEnumerator` gives an enumerator its `this`, and its own copy of each argument. */
const COPY = ' v# this ldfld:(?:<>3__|<$>|$P_)?(@)(?: call:RuntimeHelpers::GetObjectValue)? stfld:(?:$VB$Local_)?\\1(?= )';
const FAILS = '(?:bne.un:#|ceq brfalse:#)';
/** Before Roslyn, a Debug build computed each condition into a variable. */
const LAST_FAILS = '(?:bne.un:#|ceq 0 ceq(?: br:2 1)? =v# v# brtrue:#)';
const IS_FRESH = `this ldfld:${STATE} -2`;
const IS_FIRST_USE = `(?:${IS_FRESH} ${FAILS} this ldfld:${FIRST_THREAD} ${THREAD}|${THREAD} this ldfld:${FIRST_THREAD} ${FAILS} ${IS_FRESH}) ${LAST_FAILS}`;
const CLAIMS = `this ldflda:${STATE} 0 -2 call:Interlocked::CompareExchange -2 ${LAST_FAILS}`;
const OR_NEW = 'this =v# br:# 0 newobj:.ctor( =v# v#)? ret';
const GET_ENUMERATOR = `this call:GetEnumerator ret|${IS_FIRST_USE} this 0 stfld:${STATE} ${OR_NEW}|${CLAIMS} (${OR_NEW}|this ret newobj:.ctor( =v0 v0)? ret)`;

const IS_NONE = '&v1 initobj v1 call:CancellationToken::Equals';
/** The argument marked `[EnumeratorCancellation]` is joined with the enumerator's own token. */
const JOINS_TOKENS =
  ` this ldflda:@ ${IS_NONE} brfalse:5 v0 a1 stfld:@ br:# &a1 this ldfld:@ call:CancellationToken::Equals brtrue:7 &a1 ${IS_NONE} brfalse:6 br:12 ` +
  'this this ldfld:@ a1 call:CancellationTokenSource::CreateLinkedTokenSource stfld:<>x__combinedTokens ' +
  'v0 this ldfld:<>x__combinedTokens call:CancellationTokenSource::get_Token stfld:@';
const GET_ASYNC_ENUMERATOR =
  `${IS_FIRST_USE} this -3 stfld:${STATE}( ${NEW_BUILDER}| this 0 stfld:<>w__disposeMode| this =v0)+ ` +
  `br:# -3 newobj:.ctor( =v0(${JOINS_TOKENS})?( v0)?)? ret`;

/** `Dispose` chooses by the state which `finally` blocks to run, and clears fields. */
const CHOICE = `try|ret|#|=?v#|sub|switch|endfinally|(?:b[a-z.]+|leave):#|this ldfld:${STATE}|ceq|pop`;
/** The arguments that the next enumerator starts from, and the current element, outlast `Dispose`. */
const VARIABLE = '(?!<>[234]__)@';
const CLEARING = `this ldnull stfld:${VARIABLE}|this ldflda:${VARIABLE} initobj`;
const ENDING = 'this call:<>m__Finally@ endfinally|this -[12] stfld:<>1__state';
/** Visual Basic sets a state in which `MoveNext` runs only the `finally` blocks. */
const BASIC_ENDING = 'this # stfld:$State|this call:MoveNext pop';
const MONO_ENDING = 'this -1 stfld:$PC|this 1 stfld:$disposing|this call:<>__Finally@';
/** mcs repeats the end of a `foreach` or `using` in place. */
const DISPOSAL =
  'this (?:this )?ldflda?:@|dup|box|isinst:IDisposable(?: dup)?(?: =v#)? stfld:@|isinst:IDisposable|constrained.|call:IDisposable::Dispose';

export function isMachineMember(method: Method): boolean {
  const name = simpleName(method.name);
  if (name === 'MoveNext') return true;
  if (/^<>m?__Finally/.test(name)) return !method.isVirtual;
  if (name === 'Dispose') return isDispose(method);
  if (name !== 'GetEnumerator' && name !== 'GetAsyncEnumerator') return hasShape(method, SHAPES.get(name));
  const words = wordsOf(method);
  const withoutCopies = words.replace(expression(COPY, 'g'), '');
  const isMatch = matches(withoutCopies, name === 'GetEnumerator' ? GET_ENUMERATOR : GET_ASYNC_ENUMERATOR);
  return (isMatch && choosesAsCompiled(words.split(' '))) || isStub(method, words);
}

/** Whether each test that fails leads to a new enumerator, and one that is used again still gets its arguments. */
function choosesAsCompiled(words: readonly string[]): boolean {
  const made = words.indexOf('newobj:.ctor');
  const fresh = words[made - 1] === 'ret' ? made : made - 1;
  return words.slice(0, Math.max(made, 0)).every((word, i) => {
    const [, stem, distance] = /^(b[a-z.]+):(-?\d+)$/.exec(word) ?? [];
    if (stem === undefined) return true;
    const target = i + Number(distance);
    // Before Roslyn, a Debug build computes the condition as `… br:2 1`.
    if (stem !== 'br') return target === fresh || (target > i && words[target - 1] === 'br:2');
    if (word === 'br:2') return true;
    const skipped = words.slice(made + 1, target);
    return (
      target > made &&
      (target === words.length || /^(v\d+|this)$/.test(words[target])) &&
      !skipped.some((other) => /^ldflda?:(<>3__|<\$>|\$P_)/.test(other))
    );
  });
}

/** Before Roslyn, a `foreach` over an array has a `finally` method that only sets the state, which `Dispose` calls outside any `try`. */
function withoutEmptyFinally(dispose: Method): string {
  return wordsOf(dispose).replace(/this call:(<>m__Finally\S*) (?!endfinally)/g, (call, name) => {
    const called = dispose.declaring.methodsNamed(name);
    return called.length === 1 && matches(wordsOf(called[0]), `this # stfld:${STATE} ret`) ? '' : call;
  });
}

function isDispose(method: Method): boolean {
  const { declaring } = method;
  const words = withoutEmptyFinally(method);
  const ending = declaring.fieldNamed('$PC') ? MONO_ENDING : declaring.fieldNamed('$State') ? BASIC_ENDING : ENDING;
  const parts = `${ending}|${CLEARING}|${CHOICE}${ending === MONO_ENDING ? `|${DISPOSAL}` : ''}`;
  if (words.replace(expression(`(?:${parts})(?: |(?![^]))`, 'gy'), '') !== '') return isStub(method, words);
  // `finally` methods are only printed if `MoveNext` has the fault handler that goes with them. Without one, their code would be lost.
  const hasFault = (other: Method): boolean => other.hasBody && other.readBody().clauses.some(({ kind }) => kind === ClauseKind.Fault);
  return !words.includes('<>m__Finally') || declaring.methods.some(hasFault);
}

/** With two methods for one purpose, the one that is read might not be the one that runs. */
export function hasOneEntry({ methods }: TypeDef): boolean {
  return ['MoveNext', 'Dispose'].every((name) => methods.filter((method) => simpleName(method.name) === name).length <= 1);
}
