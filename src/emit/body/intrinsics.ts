// Instructions that C# reaches only through rare keywords or through helpers of the framework.

import { Operator } from '../../csharp/operators.ts';
import {
  assign,
  binary,
  cast,
  invoke,
  jump,
  Kind,
  keyword,
  keywordCall,
  literal,
  member,
  NONE,
  name,
  prefix,
  type Syntax,
  syntax,
} from '../../csharp/syntax.ts';
import type { Local } from '../../ir/body.ts';
import { localFunctionOf } from '../../ir/closures.ts';
import { isPure } from '../../ir/evaluation-order.ts';
import { isIntrinsic, needsLambda } from '../../ir/intrinsics.ts';
import { isCall, isTypeChecked } from '../../ir/match.ts';
import { Flag, type Node, type NodeOf, Op } from '../../ir/node.ts';
import { Argument } from '../../ir/parts.ts';
import { isRefStruct } from '../../ir/ref-safety.ts';
import { contains, walk } from '../../ir/walk.ts';
import { isPrimitiveCode, Known, sizeOfCode } from '../../symbols/known.ts';
import { Type } from '../../symbols/type.ts';
import { memberName } from '../declarations/roles.ts';
import { castTo, exactly } from './casts.ts';
import { localFunctionName } from './closures/local-functions.ts';
import { callThrough } from './dispatch.ts';
import type { BodyEmitter } from './emitter.ts';
import { type Emitters, Expr } from './expr.ts';
import { castBox, shapedArray } from './object-model.ts';
import { freshName } from './operators/fresh-names.ts';
import { bufferElement } from './pointers.ts';
import { noteTailCall, unalignedAccess, volatileAccess } from './prefixes.ts';
import { writableReference } from './read-only.ts';
import { token, typeOf } from './tokens.ts';
import { unsafeCall } from './unsafe-calls.ts';

export const intrinsicEmitters: Emitters = {
  expressions: {
    [Op.TypeOf]: (em, node) => new Expr(typeOf(em, node, node.operand), node.type),
    [Op.Token]: token,
    [Op.SizeOf]: (em, node) => {
      if (!isPrimitiveCode(node.operand.code) || sizeOfCode(node.operand.code) === 0) em.scope.usedUnsafe = true;
      return new Expr(keywordCall('sizeof', em.scope.type(node.operand)), node.type);
    },
    [Op.MethodPointer]: methodPointer,
    [Op.CallIndirect]: callIndirect,
    [Op.Intrinsic]: (em, node) => foreignIntrinsic(em, node) ?? new Expr(intrinsic(em, node), node.type.withoutRef),
  },
  statements: {
    // Taking an element's address checks the array's type, and in C# only a `ref` variable does that.
    [Op.AddressOf]: (em, node, out) => {
      if (!isTypeChecked(node)) return out.push(syntax(Kind.ExpressionStatement, [em.effect(node)]));
      const type = syntax(Kind.ModifiedType, [em.scope.type(node.type.element)], 'ref');
      return out.push(syntax(Kind.LocalDeclaration, [type, assign(freshName(em, 'unused'), em.value(node, node.type))]));
    },
  },
};

function methodPointer(em: BodyEmitter, node: NodeOf<Op.MethodPointer>, wanted: Type | null): Expr {
  const method = node.operand;
  if (!method.isStatic) throw new Error(`C# cannot take the address of the instance method ${method}`);
  const own = { ...method.signature, genericArity: 0, header: 0, returnType: method.returnType, parameterTypes: method.parameterTypes };
  const type = wanted?.signature ? wanted : Type.functionPointer(own, em.system.functionPointers);
  if (localFunctionOf(method) !== null) {
    const local = new Expr(prefix('&', localFunctionName(em, method, true)), null);
    return castTo(em, local, type).shortenedTo(Object.assign(local, { type }));
  }
  const simple = memberName(em.scope, method);
  const written = name(
    simple.text,
    simple.symbol,
    method.typeArguments.map((argument) => em.scope.type(argument)),
  );
  const isOwn = method.owner === em.currentType?.type && node.constrained === null && !em.isVariableName(method.name);
  const address = new Expr(prefix('&', isOwn ? written : member(em.scope.typeAsReceiver(node.constrained ?? method.owner), written)), null);
  return castTo(em, address, type).shortenedTo(
    method.declaring.methodsNamed(method.name).length === 1 ? Object.assign(address, { type }) : null,
  );
}

function callIndirect(em: BodyEmitter, node: NodeOf<Op.CallIndirect>): Expr {
  const pointer = node.lastKid;
  // IL computes the pointer last, and C# first.
  const args = node.kids.slice(0, -1);
  if (!isPure(pointer) && !args.every(isPure) && node.kids.some((kid) => contains(kid, hasEffect)))
    throw new Error('C# cannot compute a function pointer after the arguments of its call');
  const type = pointer.type.signature?.parameterTypes.length === node.kids.length - 1 ? pointer.type : node.operand;
  if (node.has(Flag.Tail)) noteTailCall(em);
  return new Expr(callThrough(em, pointerAs(em, pointer, type), type, node.kids), node.type.withoutRef);
}

function hasEffect(node: Node): boolean {
  const { op } = node;
  if (node.type.isPointer && isCall(node, Known.IntPtr, 'op_Explicit')) return false;
  return op === Op.Call || op === Op.CallIndirect || op === Op.New || op === Op.Property || op === Op.Assign || op === Op.CompoundAssign;
}

function pointerAs(em: BodyEmitter, pointer: Node, type: Type): Syntax {
  return exactly(em, em.typed(pointer, type), type).syntax;
}

/** A condition that is true once its kid has run. */
function effectAsCondition(em: BodyEmitter, node: Node): Syntax {
  const [effect] = node.kids;
  if (!needsLambda(node)) {
    const value = em.typed(effect, effect.type.withoutRef).syntax;
    return syntax(Kind.Is, [value, syntax(Kind.Declaration, [keyword('var'), keyword('_')])]);
  }
  const test = em.system.findType('System', 'Func`1')?.instantiate([em.known(Known.Boolean)]);
  if (test === undefined || capturesReference(effect)) throw new Error('C# cannot write this exception filter as an expression');
  const content = syntax(Kind.Block, [...em.statements(effect.op === Op.Block ? effect.kids : [effect]), jump('return', keyword('true'))]);
  const lambda = syntax(Kind.Lambda, [syntax(Kind.Arguments, []), content, NONE]);
  return invoke(cast(em.scope.type(test), lambda), []);
}

/** Whether the code names what no lambda may capture: a struct's `this`, or a reference or `ref struct` that it does not declare. */
function capturesReference(code: Node): boolean {
  const own = new Set<Local>();
  walk(code, (node) => {
    if (node.op === Op.Declare || (node.op === Op.Local && node.has(Flag.Declares))) own.add(node.operand);
  });
  return contains(code, (node) => node.op === Op.Local && (node.type.isByRef || isRefStruct(node.type)) && !own.has(node.operand));
}

/** Writes an intrinsic for IL that the C# compiler never produces. Null for any other node. */
function foreignIntrinsic(em: BodyEmitter, node: Node): Expr | null {
  if (node.has(Flag.Volatile)) em.mismatch("the IL's access is volatile");
  if (isIntrinsic(node, 'volatile.')) return volatileAccess(em, node);
  if (isIntrinsic(node, 'unaligned.')) return unalignedAccess(em, node);
  if (isIntrinsic(node, 'shaped array')) return shapedArray(em, node);
  return isIntrinsic(node, 'castclass') ? castBox(em, node) : null;
}

function intrinsic(em: BodyEmitter, node: NodeOf<Op.Intrinsic>): Syntax {
  const { kids } = node;
  switch (node.operand.name) {
    case 'cpblk':
    case 'initblk': {
      const byte = em.known(Known.Byte);
      const isCopy = isIntrinsic(node, 'cpblk');
      const address = kids.slice(0, isCopy ? 2 : 1).some((kid) => kid.type.isByRef) ? byte.byRef() : em.known(Known.Void).pointerTo();
      const args = [
        em.value(kids[Argument.First], address),
        em.value(kids[Argument.Second], isCopy ? address : byte),
        em.value(kids[Argument.Third], em.known(Known.UInt32)),
      ];
      return unsafeCall(em, isCopy ? 'CopyBlockUnaligned' : 'InitBlockUnaligned', [], args);
    }
    case 'ckfinite': {
      const value = name(`finite${node.offset}`);
      const pattern = syntax(Kind.Is, [em.value(kids[Argument.First], node.type), syntax(Kind.Declaration, [keyword('var'), value])]);
      const finiteTest = invoke(member(em.scope.type(node.type), name('IsFinite')), [value]);
      const failure = em.system.findType('System', 'OverflowException')?.type ?? em.known(Known.Exception);
      const thrown = prefix('throw', syntax(Kind.New, [em.scope.type(failure), syntax(Kind.Arguments, []), NONE]));
      return syntax(Kind.Conditional, [binary(Operator.AndAlso, pattern, finiteTest), value, thrown]);
    }
    case 'pointer call':
      return callThrough(
        em,
        pointerAs(em, kids[Argument.First], node.operand.type ?? kids[Argument.First].type),
        node.operand.type ?? kids[Argument.First].type,
        kids.slice(1),
      );
    case 'buffer':
      return bufferElement(em, node, literal('0'));
    case 'effect':
      return effectAsCondition(em, node);
    case 'arglist':
      return keyword('__arglist');
    case 'mkrefany':
      return keywordCall(
        '__makeref',
        writableReference(em, kids[Argument.First], node.operand.type ?? kids[Argument.First].type.element).syntax,
      );
    case 'refanyval':
      return keywordCall('__refvalue', em.expression(kids[Argument.First]).syntax, em.scope.type(node.type));
    case 'refanytype': {
      const type = keywordCall('__reftype', em.expression(kids[Argument.First]).syntax);
      return node.type.known === Known.Type ? type : member(type, name('TypeHandle'));
    }
    default:
      return invoke(em.staticMember('System.Diagnostics', 'Debugger', 'Break'), []);
  }
}
