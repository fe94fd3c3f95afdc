// Operations on `dynamic`. The call site records each argument's static type, so each is written with just that type.

import { Annotation } from '../../../csharp/annotations.ts';
import { isNumericCode } from '../../../csharp/numeric.ts';
import { Form } from '../../../csharp/operand.ts';
import { OPERATORS, Operator } from '../../../csharp/operators.ts';
import { assign, binary, cast, invoke, Kind, keyword, member, NONE, name, prefix, type Syntax, syntax } from '../../../csharp/syntax.ts';
import { ArgumentFlag, type CallSite, type SiteArgument, SiteFlag, siteOf } from '../../../ir/dynamic.ts';
import { expectOp } from '../../../ir/expect.ts';
import { isNull, isThis, isVariable } from '../../../ir/match.ts';
import { type Node, Op } from '../../../ir/node.ts';
import { Argument, Assign } from '../../../ir/parts.ts';
import { isReadOnlyPlace } from '../../../ir/read-only.ts';
import { Known } from '../../../symbols/known.ts';
import type { Type } from '../../../symbols/type.ts';
import { exactly, statically } from '../casts.ts';
import { atRunTime, throughArray } from '../constant-operations.ts';
import type { BodyEmitter } from '../emitter.ts';
import { Expr } from '../expr.ts';
import { reference } from '../references.ts';

export function dynamicOperation(em: BodyEmitter, node: Node): Expr {
  const site = node.operand as CallSite;
  const canCheck = site.operation === 'Convert' || (site.operator !== null && site.operator !== Operator.True);
  return canCheck ? em.checking((site.flags & SiteFlag.Checked) !== 0, () => written(em, node, site)) : written(em, node, site);
}

export function dynamicStatement(em: BodyEmitter, node: Node, out: Syntax[]): void {
  const site = node.operand as CallSite;
  const isChecked = (site.flags & SiteFlag.Checked) !== 0;
  if (site.operator !== null && isChecked !== em.isChecked) {
    out.push(
      syntax(
        Kind.Block,
        [syntax(Kind.ExpressionStatement, [em.withChecking(isChecked, () => em.effect(node))])],
        isChecked ? 'checked' : 'unchecked',
      ),
    );
    return;
  }
  // The site asks for a result, and so throws for a `void` method. `_ = d.M();` keeps that, where a plain statement would not.
  const asksForResult = node.type.known === Known.Object && site.operation.startsWith('Invoke');
  const isDiscarded = asksForResult && em.canDiscard;
  out.push(syntax(Kind.ExpressionStatement, [isDiscarded ? assign(keyword('_'), em.expression(node).syntax) : em.effect(node)]));
}

/** What a condition tests with `operator true`; null if it does not. */
export function dynamicCondition(em: BodyEmitter, node: Node): Syntax | null {
  const site = siteOf(node);
  return site?.operator === Operator.True ? argument(em, node.kids[Argument.First], site.args[0]) : null;
}

function compound(em: BodyEmitter, place: Node, value: Node, { operator, args }: CallSite): Expr {
  const target = em.expression(place);
  return target.spelled(assign(target.syntax, argument(em, value, args[1]), `${OPERATORS[operator ?? Operator.Add].token}=`));
}

/** `await value`, whose awaiter is found at run time. */
export function dynamicAwait(em: BodyEmitter, { kids: [value], type }: Node): Expr {
  const operand = argument(em, value, { flags: 0, name: null, type: em.known(Known.Object) });
  return new Expr(prefix('await', operand), type).annotated(type.known === Known.Object ? Annotation.DYNAMIC : null);
}

function asDynamic(em: BodyEmitter, value: Syntax): Syntax {
  return cast(em.scope.type(em.known(Known.Object), Annotation.DYNAMIC), value);
}

/** The type that stands as the receiver of a static call or a construction. */
function receiverType(node: Node): Type {
  const type = expectOp(node, Op.Nop).operand;
  if (type === null) throw new Error('a dynamic call names no type');
  return type;
}

function argument(em: BodyEmitter, node: Node, { flags, type }: SiteArgument): Syntax {
  if (flags & ArgumentFlag.TypeName) return em.scope.typeAsReceiver(receiverType(node));
  if (type.isByRef) return reference(em, node, type.element).syntax;
  const value = em.typed(node, type);
  if (flags & ArgumentFlag.StaticallyTyped) {
    const exact = exactly(em, statically(em, value), type);
    // The binder would also convert a constant by its value, as it does `1` to `byte`.
    const becameConstant = !(flags & ArgumentFlag.Constant) && exact.constant !== undefined && isNumericCode(type.known);
    return (becameConstant ? atRunTime(exact) : exact).syntax;
  }
  if (value.form === Form.Dynamic || (flags & ArgumentFlag.Constant && isNull(node))) return value.syntax;
  return asDynamic(em, (node.op === Op.Box && value.inner ? value.inner : value).syntax);
}

/** The first argument. A call on a struct in a variable would change that variable, so a cast makes the copy that the site gets. */
function firstArgument(em: BodyEmitter, node: Node, { operation, args: [first] }: CallSite): Syntax {
  const value = argument(em, node, first);
  const isCopied = operation === 'InvokeMember' && first.type.isValueType && isVariable(node);
  return isCopied && !isReadOnlyPlace(node, em.body) ? cast(em.scope.type(first.type), value) : value;
}

function argumentList(em: BodyEmitter, nodes: readonly Node[], { args }: CallSite): Syntax[] {
  return nodes.slice(1).map((node, i) => {
    const { flags, name: label } = args[i + 1];
    const value = argument(em, node, args[i + 1]);
    const passed = flags & (ArgumentFlag.Ref | ArgumentFlag.Out) ? prefix(flags & ArgumentFlag.Out ? 'out' : 'ref', value) : value;
    return label === null ? passed : syntax(Kind.Argument, [passed], em.scope.identifier(label));
  });
}

function written(em: BodyEmitter, { kids, type, lastKid }: Node, site: CallSite): Expr {
  const late = (text: Syntax): Expr => new Expr(text, type).annotated(type.known === Known.Object ? Annotation.DYNAMIC : null);
  const { operation, args } = site;
  if (operation === 'Compound') return compound(em, kids[Assign.Place], kids[Assign.Value], site);
  if (operation === 'Prefix' || operation === 'Postfix') {
    const target = em.expression(kids[Argument.First].op === Op.Assign ? kids[Argument.First].kids[Assign.Place] : kids[Argument.First]);
    const token = site.operator === Operator.Increment ? '++' : '--';
    return late(syntax(operation === 'Prefix' ? Kind.Prefix : Kind.Postfix, [target.syntax], token));
  }
  const first = firstArgument(em, kids[Argument.First], site);
  const named = name(
    em.scope.identifier(site.name),
    null,
    site.typeArguments.map((argumentType) => em.scope.type(argumentType)),
  );
  switch (operation) {
    case 'GetMember':
      return late(member(first, named));
    case 'SetMember':
      return late(assign(member(first, named), argument(em, lastKid, args[1])));
    case 'GetIndex':
      return late(syntax(Kind.Index, [first, ...argumentList(em, kids, site)], '['));
    case 'SetIndex': {
      const target = syntax(Kind.Index, [first, ...argumentList(em, kids.slice(0, -1), site)], '[');
      return late(assign(target, argument(em, lastKid, args[kids.length - 1])));
    }
    case 'Invoke':
      // `d.M(…)` would be one operation rather than two.
      return late(
        invoke(siteOf(kids[Argument.First])?.operation === 'GetMember' ? asDynamic(em, first) : first, argumentList(em, kids, site)),
      );
    case 'InvokeMember': {
      const isOwn = args[0].flags & ArgumentFlag.TypeName || isThis(kids[Argument.First]);
      const own = em.currentType;
      // The compiler sets the flag for a simple name only where there is a `this`, so in static code its absence says nothing.
      const isUnflagged =
        em.isStaticContext && own !== null && kids[Argument.First].operand === own.type && own.methodsNamed(site.name).length > 0;
      const isSimple = (site.flags & SiteFlag.SimpleName || isUnflagged) && isOwn && !em.isVariableName(site.name);
      return late(invoke(isSimple ? named : member(first, named), argumentList(em, kids, site)));
    }
    case 'InvokeConstructor':
      return new Expr(
        syntax(Kind.New, [em.scope.type(receiverType(kids[Argument.First])), syntax(Kind.Arguments, argumentList(em, kids, site)), NONE]),
        type,
      );
    case 'Convert': {
      if (site.flags & SiteFlag.Explicit) return new Expr(cast(em.scope.type(type), first), type);
      // A cast would allow explicit conversions too, whereas `new T[] { d }[0]` does not.
      const implicit = new Expr(first, args[0].type).annotated(Annotation.DYNAMIC);
      return new Expr(throughArray(first, em.scope.type(type)), type).shortenedTo(implicit);
    }
    case 'BinaryOperation': {
      const logical = site.operator === Operator.And ? Operator.AndAlso : Operator.OrElse;
      return late(binary(site.flags & SiteFlag.Logical ? logical : (site.operator ?? Operator.Add), first, argument(em, lastKid, args[1])));
    }
    default:
      if (site.operator === Operator.True) return late(syntax(Kind.Conditional, [first, keyword('true'), keyword('false')]));
      if (site.operator === null || site.operator >= Operator.Increment) throw new Error('a dynamic operator was left half folded');
      return late(prefix(OPERATORS[site.operator].token, first));
  }
}
