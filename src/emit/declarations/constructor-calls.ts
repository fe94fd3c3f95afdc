// The call of another constructor, which C# writes as `: base(…)` or `: this(…)` and lets nothing run before.
// Statements that compute its arguments go to a static method: `: base(BaseArguments1(x, out int second), second)`.

import { LanguageVersion } from '../../csharp/language.ts';
import { assign, invoke, jump, Kind, keyword, member, NONE, name, prefix, type Syntax, syntax } from '../../csharp/syntax.ts';
import type { Body } from '../../ir/body.ts';
import { block, clone } from '../../ir/build.ts';
import { expectOp } from '../../ir/expect.ts';
import { isChainCall, isLoad, isSingleStore, isThis, sameTree, storedLocal } from '../../ir/match.ts';
import { type Node, type NodeOf, Op } from '../../ir/node.ts';
import { Assign, Deref } from '../../ir/parts.ts';
import { contains, walk } from '../../ir/walk.ts';
import type { TypeDef } from '../../symbols/type-def.ts';
import { BodyEmitter } from '../body/emitter.ts';
import type { FileScope } from '../file-scope.ts';
import { withOneRadix } from '../radix.ts';
import { Implied, impliedByBody } from './attributes.ts';
import { hasEmptyConstructor, mayRunAfter } from './base-constructors.ts';
import { reportMismatch } from './failures.ts';
import { storedField, variableOf } from './initializers.ts';
import { type MethodCode, NO_CODE } from './method-code.ts';
import { takeUnsafeWord } from './modifiers.ts';
import { ARGUMENT_WORDS, modified } from './signatures.ts';
import { withUnsafeConfined } from './unsafe-blocks.ts';

export interface ConstructorCode {
  readonly code: MethodCode;
  readonly isUnsafe: boolean;
  /** The method that computes the initializer's arguments, or `NONE`. */
  readonly helper: Syntax;
}

export function isEmptyStatement(node: Node): boolean {
  return node.op === Op.Scope || node.op === Op.Nop;
}

/** `NONE` for a bare `base()`, which may remain once optional arguments are left out. */
export function constructorInitializer(emitter: BodyEmitter, call: NodeOf<Op.Call>): Syntax {
  const isBase = call.operand.owner !== emitter.body.method.owner;
  const written = isBase && call.kids.length === 1 ? NONE : emitter.constructorInitializer(call);
  return isBase && written.kids.length === 1 ? NONE : written;
}

/** A struct's `: this()`. */
function isClearing(node: Node | undefined): boolean {
  return (
    node?.op === Op.Assign &&
    node.kids[Assign.Place].op === Op.Deref &&
    isThis(node.kids[Assign.Place].kids[Deref.Address]) &&
    node.kids[Assign.Value].op === Op.Default
  );
}

/** Whether a statement may give a variable its value or declare it. */
function sets(statement: Node, variable: unknown): boolean {
  if (statement.op === Op.Declare) return statement.operand === variable;
  return contains(
    statement,
    ({ op, kids }) => (op === Op.Assign || op === Op.CompoundAssign || op === Op.AddressOf) && kids[Assign.Place].operand === variable,
  );
}

/** Of a finished body. `mayClear` says whether `: this()` would do nothing but clear a struct. */
export function constructorCode(scope: FileScope, body: Body, mayClear: boolean): ConstructorCode {
  const emitter = new BodyEmitter(body, scope);
  const all = body.root.kids.filter((statement) => !isEmptyStatement(statement));
  const finish = (statements: Node[], initializer: Syntax, helper = NONE, note = NONE): ConstructorCode => {
    const written = withOneRadix(scope, () => withUnsafeConfined(scope, () => emitter.block(block(statements), true)));
    const noted = note === NONE ? written : syntax(Kind.Block, [note, ...written.kids]);
    const code = { body: noted, initializer, isAsync: false, implied: impliedByBody(body, scope.context) & Implied.Zeroing };
    return { code, helper, isUnsafe: takeUnsafeWord(scope) !== '' };
  };
  const at = all.findIndex(isChainCall);
  if (at < 0 && skipsBaseConstructor(body, all))
    return finish(all, NONE, NONE, reportMismatch(scope, body.method, 'the IL calls no base constructor'));
  if (at < 0) return mayClear && isClearing(all[0]) ? finish(all.slice(1), invoke(keyword('this'), [])) : finish(all, NONE);
  const call = expectOp(all[at], Op.Call);
  const after = all.slice(at + 1);
  const before = all.slice(0, at).filter((statement) => !passConstant(statement, call));
  if (before.length === 0) return finish(after, constructorInitializer(emitter, call));

  if (scope.context.settings.isLoweredView) {
    const first = emitter.statements(before);
    const [target, ...args] = emitter.constructorInitializer(call).kids;
    const inPlace = syntax(Kind.ExpressionStatement, [invoke(member(target, name('.ctor')), args)]);
    const written = syntax(Kind.Block, [...first, inPlace, ...emitter.statements(after)]);
    return { code: { ...NO_CODE, body: written }, helper: NONE, isUnsafe: takeUnsafeWord(scope) !== '' };
  }
  readParametersForFields(body, before, call);
  const runs = before.filter((statement) => statement.op !== Op.Declare).length;
  if (runs > 0 && canMoveToHelper(emitter, before, call, after)) return finish(after, ...argumentHelper(emitter, before, call));
  if (contains(call, (node) => node.op === Op.Local && !isThis(node) && before.some((statement) => sets(statement, node.operand)))) {
    throw new Error('C# cannot compute the arguments of the other constructor as the IL does');
  }
  const count = runs === 1 ? 'statement runs' : `${runs} statements run`;
  const isHarmless = runs === 0 || mayRunAfter(body, before, call);
  const note = isHarmless ? NONE : reportMismatch(scope, body.method, `in the IL, the first ${count} before the other constructor`);
  return finish([...before, ...after], constructorInitializer(emitter, call), NONE, note);
}

/** A body that only throws is what a reference assembly or a trimmer leaves. */
function skipsBaseConstructor({ method, root }: Body, statements: readonly Node[]): boolean {
  if (method.isStatic || method.declaring.isValueType || statements[0]?.op === Op.Throw) return false;
  return !contains(root, isChainCall) && !hasEmptyConstructor(method.owner.baseType);
}

/** Older compilers put a named argument in a variable even if it is a constant. Returns whether this was one, and is now in the call. */
function passConstant(statement: Node, call: Node): boolean {
  const local = storedLocal(statement);
  const index = local === null ? -1 : call.kids.findIndex((argument) => isLoad(argument, local));
  if (index < 0 || local?.uses !== 1 || !isSingleStore(local) || statement.kids[Assign.Value].op !== Op.Const) return false;
  call.kids[index] = statement.kids[Assign.Value];
  return true;
}

/** An F# closure stores its parameters first, and then passes its fields to the base constructor, where C# has no `this`. */
function readParametersForFields(body: Body, before: readonly Node[], call: Node): void {
  const isCopy = (statement: Node): boolean => storedField(body, statement) !== null && statement.kids[Assign.Value].op === Op.Local;
  if (!before.every(isCopy)) return;
  walk(call, ({ op, kids }) => {
    if (op === Op.AddressOf || op === Op.Assign || op === Op.CompoundAssign) return false;
    kids.forEach((kid, i) => {
      const copied =
        kid.op === Op.Field ? before.findLast((store) => sameTree(store.kids[Assign.Place], kid))?.kids[Assign.Value] : undefined;
      if (copied && !sets(call, copied.operand)) kids[i] = clone(copied);
    });
    return true;
  });
}

function canMoveToHelper({ version }: BodyEmitter, before: Node[], call: NodeOf<Op.Call>, after: Node[]): boolean {
  const types = call.operand.parameterTypes;
  if (types.length === 0 || types.some((type) => type.isByRef) || (types.length > 1 && version < LanguageVersion.CSharp7_3)) return false;
  const moved = block([...before, ...call.kids.slice(1)]);
  if (contains(moved, isThis)) return false;
  const variables = new Set<unknown>();
  walk(moved, (node) => variables.add(variableOf(node)));
  variables.delete(null);
  return !after.some((statement) => contains(statement, (node) => variables.has(variableOf(node))));
}

/** The helper returns the first argument, and gives the others through `out` parameters. */
function argumentHelper(emitter: BodyEmitter, before: Node[], call: NodeOf<Op.Call>): [initializer: Syntax, helper: Syntax] {
  const { scope, body } = emitter;
  const { declaring } = body.method;
  const types = call.operand.parameterTypes;
  const isOwn = call.operand.owner === body.method.owner;
  const number = declaring.methodsNamed('.ctor').indexOf(body.method) + 1;
  const title = name(freeName(emitter, declaring, `${isOwn ? 'This' : 'Base'}Arguments${number}`));
  const results = types.map((_, i) => name(freeName(emitter, declaring, `argument${i + 1}`)));

  emitter.isStaticContext = true;
  const statements = emitter.statements(before);
  const values = types.map((type, i) => emitter.value(call.kids[i + 1], type));
  emitter.isStaticContext = false;
  if (types.length > 1) statements.push(syntax(Kind.LocalDeclaration, [scope.type(types[0]), assign(results[0], values[0])]));
  for (let i = 1; i < types.length; i++) statements.push(syntax(Kind.ExpressionStatement, [assign(results[i], values[i])]));
  statements.push(jump('return', types.length > 1 ? results[0] : values[0]));

  const parameters: Syntax[] = [];
  const passed: Syntax[] = [];
  const moved = block([...before, call]);
  for (const parameter of body.parameters) {
    if (!contains(moved, (node) => node.operand === parameter)) continue;
    const { refKind } = body.method.parameters[parameter.index];
    const word = refKind ? ARGUMENT_WORDS[refKind] : sets(moved, parameter) ? 'ref' : '';
    const [type, variable] = [scope.type(parameter.type), emitter.variableName(parameter)];
    parameters.push(syntax(Kind.Parameter, [word ? modified(word, type) : type, variable, NONE]));
    passed.push(word ? prefix(word, variable) : variable);
  }
  for (let i = 1; i < types.length; i++) {
    parameters.push(syntax(Kind.Parameter, [modified('out', scope.type(types[i])), results[i], NONE]));
    passed.push(prefix('out', syntax(Kind.Declaration, [scope.type(types[i]), results[i]])));
  }
  const kids = [NONE, scope.type(types[0]), title, syntax(Kind.Arguments, parameters), NONE, NONE, syntax(Kind.Block, statements)];
  const helper = syntax(Kind.MethodDeclaration, kids, scope.usedUnsafe ? 'private static unsafe' : 'private static');
  return [invoke(keyword(isOwn ? 'this' : 'base'), [invoke(title, passed), ...results.slice(1)]), helper];
}

function freeName(emitter: BodyEmitter, def: TypeDef, stem: string): string {
  let text = stem;
  while (emitter.isVariableName(text) || def.methodsNamed(text).length > 0 || def.fieldNamed(text)) text += '_';
  return text;
}
