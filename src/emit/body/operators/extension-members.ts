// The members of an extension block are compiled to static methods, and may always be called as such.
//
//   Text.get_IsShout(line)      =>    line.IsShout
//   Queues.get_Item(queue, 1)   =>    queue[1]

import { type ExtensionMember, extensionMembersOf, isIndexerAccessor } from '../../../compiler/extension-blocks.ts';
import { ConversionKind } from '../../../csharp/conversion.ts';
import { isApplicable } from '../../../csharp/conversions.ts';
import { OPERATORS, Operator, operatorByMethodName } from '../../../csharp/operators.ts';
import { Failure } from '../../../csharp/results.ts';
import { assign, binary, invoke, Kind, member, name, prefix, syntax } from '../../../csharp/syntax.ts';
import { isVariable } from '../../../ir/match.ts';
import type { NodeOf, Op } from '../../../ir/node.ts';
import { Argument } from '../../../ir/parts.ts';
import { isReadOnlyPlace } from '../../../ir/read-only.ts';
import { Known } from '../../../symbols/known.ts';
import type { Method } from '../../../symbols/members.ts';
import type { Type } from '../../../symbols/type.ts';
import type { TypeDef } from '../../../symbols/type-def.ts';
import { extensionMemberOf } from '../../declarations/roles.ts';
import { exactly } from '../casts.ts';
import type { BodyEmitter } from '../emitter.ts';
import { Expr } from '../expr.ts';
import { operatorOperand } from '../operator-calls.ts';

/** Null unless the call is of an extension property, static member or operator that surely binds when written as one. */
export function extensionMemberUse(em: BodyEmitter, node: NodeOf<Op.Call>): Expr | null {
  const method = node.operand;
  const extension = em.isInTree ? null : extensionMemberOf(em.context, method);
  if (extension === null) return null;
  const { declared, marker } = extension;
  const isOperator = declared.isSpecialName && operatorByMethodName(declared.name) !== null;
  const isPlainCall = !isOperator && declared.property === null;
  if (isPlainCall && (!declared.isStatic || declared.typeArguments.length > 0 || method.parameterTypes.some((type) => type.isByRef)))
    return null;
  // Through the extended type, only the type parameters that it mentions are inferred.
  if (isPlainCall && !marker.declaring.type.args.every((parameter) => marker.parameterTypes[0].mentions(parameter))) return null;
  const extended = marker.parameterTypes[0].withoutRef.substitute(method.typeArguments, []);
  if (isIndexerAccessor(extension)) return indexerUse(em, node, extension, extended);
  const text = declared.property?.name ?? declared.name;
  if (!em.scope.importNamespace(method.declaring.namespace) || !isSole(em, extension, text)) return null;
  if (isOperator) return operatorUse(em, node);
  const operands = node.kids.map((kid, i) => operatorOperand(em, kid, method, i));
  const receiver = declared.isStatic ? null : receiverFor(em, operands[0], extended, method);
  if (em.binder.lookup(em, receiver ?? extended, text).isFound || (receiver === null && extended.parameter !== null)) return null;
  const target = member(
    receiver?.syntax ?? em.scope.typeAsReceiver(extended),
    name(em.scope.identifier(text), declared.property ?? declared),
  );
  const values = operands.slice(receiver ? 1 : 0).map((operand) => operand.shortest.syntax);
  const written = isPlainCall ? invoke(target, values) : values.length > 0 ? assign(target, values[0]) : target;
  return new Expr(written, method.returnType.withoutRef);
}

/** Type arguments are inferred from the receiver, which must then have just the extended type. */
function receiverFor(em: BodyEmitter, operand: Expr, extended: Type, method: Method): Expr {
  const isSubtype = operand.type !== null && em.binder.implicitTypeConversion(operand.type, extended).kind === ConversionKind.Reference;
  return isSubtype && method.typeArguments.length === 0 ? operand : exactly(em, operand, extended);
}

/** Whether this is the only extension of that name in scope. */
function isSole(em: BodyEmitter, { declared, implementation }: ExtensionMember, text: string): boolean {
  const own = declared.property ?? declared;
  return holdsInScope(
    em,
    (def) =>
      !def.methodsNamed(text).some((other) => other.isExtension && other !== implementation) &&
      [...extensionMembersOf(def).values()].every((other) => {
        const symbol = other.declared.property ?? other.declared;
        return symbol === own || symbol.name !== text;
      }),
  );
}

/** Whether every class of extensions in scope passes a test. That is checked now, and again once all usings are known. */
function holdsInScope(em: BodyEmitter, test: (def: TypeDef) => boolean): boolean {
  const check = (): boolean =>
    em.scope
      .extensionScopes()
      .every((namespaces) => namespaces.every((namespace) => em.binder.extensions.classesIn(namespace).every(test)));
  const holds = check();
  if (holds) em.scope.assume(check);
  return holds;
}

/** An extension indexer is looked for only where the receiver has none that fits, and never for a string or an array. */
function indexerUse(em: BodyEmitter, node: NodeOf<Op.Call>, { declared }: ExtensionMember, extended: Type): Expr | null {
  const method = node.operand;
  const count = declared.property?.parameterTypes.length ?? 0;
  const types = method.parameterTypes.slice(1, count + 1);
  if (types.some((type) => type.isByRef || type.known === Known.Index || type.known === Known.Range)) return null;
  const operands = node.kids.map((kid, i) => operatorOperand(em, kid, method, i));
  const receiver = receiverFor(em, operands[0], extended, method);
  const { type } = receiver;
  if (type === null || type.isPartlyUnknown || type.known === Known.String || (type.def === null && type.parameter === null)) return null;
  if (type.def?.hasAttribute('System.Runtime.CompilerServices.InlineArrayAttribute')) return null;
  const indexes = types.map((wanted, i) => exactly(em, operands[i + 1], wanted));
  const own = em.binder.resolveIndexer(em, receiver, indexes);
  if (own.best !== null || own.failure === Failure.Ambiguous) return null;
  const args = [receiver, ...indexes];
  // A generic indexer that may extend the receiver counts as a rival, whatever it takes.
  const isRival = (other: ExtensionMember): boolean => {
    if (!isIndexerAccessor(other) || other.declared.property === declared.property) return false;
    const { withoutRef: theirs } = other.marker.parameterTypes[0];
    if (!theirs.isOpen) return em.binder.implicitTypeConversion(type, theirs).exists && mayTake(em, other, indexes);
    const kin = [type, ...type.allInterfaces];
    for (let base = type.baseType; base !== null; base = base.baseType) kin.push(base);
    return theirs.def === null || theirs.def.isByRefLike || kin.some(({ def }) => def === theirs.def);
  };
  if (!em.scope.importNamespace(method.declaring.namespace)) return null;
  if (!holdsInScope(em, (def) => ![...extensionMembersOf(def).values()].some(isRival))) return null;
  const target = syntax(
    Kind.Index,
    args.map((arg) => arg.syntax),
  );
  const value = operands[count + 1];
  return new Expr(value ? assign(target, value.shortest.syntax) : target, method.returnType.withoutRef);
}

/** False only where some index surely does not convert to its parameter. */
function mayTake(em: BodyEmitter, { declared }: ExtensionMember, indexes: readonly Expr[]): boolean {
  if (declared.parameters.some(({ isParams }) => isParams)) return true;
  const types = declared.property?.parameterTypes ?? [];
  return indexes.every((index, i) => i < types.length && isApplicable(em.binder.implicitConversion(index, types[i].withoutRef)));
}

/** An extension operator is looked for only where no other applies. */
function operatorUse(em: BodyEmitter, node: NodeOf<Op.Call>): Expr | null {
  const method = node.operand;
  const named = operatorByMethodName(method.name);
  if (named === null || named.isChecked || em.isChecked) return null;
  const { operator, isInstance } = named;
  if (operator > Operator.Complement && !isInstance) return null;
  const [a, b] = node.kids.map((kid, i) => exactly(em, operatorOperand(em, kid, method, i), method.parameterTypes[i].withoutRef));
  if ((b ? em.binder.binaryOperator(operator, a, b) : em.binder.unaryOperator(operator, a)) !== null) return null;
  const { token } = OPERATORS[operator];
  if (!isInstance) return new Expr(b ? binary(operator, a.syntax, b.syntax) : prefix(token, a.syntax), method.returnType);
  const isWritable =
    node.kids[Argument.First].type.isByRef ||
    (isVariable(node.kids[Argument.First]) && !isReadOnlyPlace(node.kids[Argument.First], em.body));
  if (!isWritable || em.binder.instanceOperator(em, operator, a, b ?? null) !== null) return null;
  return new Expr(b ? assign(a.syntax, b.syntax, `${token}=`) : syntax(Kind.Postfix, [a.syntax], token), method.returnType);
}
