import { isUnspeakable } from '../../../compiler/unspeakable.ts';
import { declaresDynamic } from '../../../csharp/annotations.ts';
import { LanguageVersion } from '../../../csharp/language.ts';
import { OPERATORS } from '../../../csharp/operators.ts';
import { assign, Kind, keyword, NONE, name, type Syntax, syntax } from '../../../csharp/syntax.ts';
import { expectOp } from '../../../ir/expect.ts';
import { Flag, NO_TYPE, type Node, type NodeOf, Op } from '../../../ir/node.ts';
import { PatternFlag } from '../../../ir/op-flags.ts';
import { designationOf, isKind, PatternKind, shapeOf } from '../../../ir/patterns.ts';
import { Known } from '../../../symbols/known.ts';
import { Field, type Method } from '../../../symbols/members.ts';
import { constant } from '../../constants.ts';
import { memberName } from '../../declarations/roles.ts';
import type { BodyEmitter } from '../emitter.ts';
import { integerLiteral } from '../literals.ts';
import { unionPattern } from './unions.ts';

/** `isNarrowed` says that it is part of an `and`, in which one pattern changes the input of the next. */
export function patternSyntax(em: BodyEmitter, node: Node, copies: Syntax[] = [], isNarrowed = false): Syntax {
  const ofUnion = unionPattern(node, isNarrowed);
  if (ofUnion !== null) return patternSyntax(em, ofUnion, copies);
  const { kind, operator, member } = shapeOf(node);
  if (member !== null) em.mayHideDynamic ||= declaresDynamic(member);
  switch (kind) {
    case PatternKind.Any:
      return designationOf(node)
        ? syntax(Kind.Declaration, [keyword('var'), designation(em, expectOp(node.lastKid, Op.Local), copies)])
        : keyword('_');
    case PatternKind.Constant:
      return constantSyntax(em, node);
    case PatternKind.Relational:
      return syntax(Kind.PrefixPattern, [constantSyntax(em, node)], OPERATORS[operator ?? 0].token);
    case PatternKind.Not:
      return syntax(Kind.PrefixPattern, partsOf(em, node, copies, isNarrowed), 'not');
    case PatternKind.And:
    case PatternKind.Or:
      return partsOf(em, node, copies, isNarrowed || kind === PatternKind.And).reduce((left, right) =>
        syntax(Kind.BinaryPattern, [left, right], kind === PatternKind.And ? 'and' : 'or'),
      );
    case PatternKind.Object:
      return objectPattern(em, node, copies);
    case PatternKind.Member:
      return subpattern(em, node, copies);
    case PatternKind.Positional:
      return syntax(Kind.Arguments, partsOf(em, node, copies));
    case PatternKind.List:
      return syntax(Kind.RecursivePattern, [
        NONE,
        syntax(Kind.Collection, partsOf(em, node, copies)),
        NONE,
        designationOf(node) ? designation(em, expectOp(node.lastKid, Op.Local), copies) : NONE,
      ]);
    case PatternKind.Slice:
      return syntax(Kind.PrefixPattern, [partsOf(em, node, copies)[0] ?? NONE], '..');
  }
}

function partsOf(em: BodyEmitter, { kids }: Node, copies: Syntax[], isNarrowed = false): Syntax[] {
  return kids.filter((kid) => kid.op === Op.Pattern).map((kid) => patternSyntax(em, kid, copies, isNarrowed));
}

/** A variable that is needed beyond a pattern's scope is declared earlier, and set by a condition added to `copies`. */
function designation(em: BodyEmitter, node: NodeOf<Op.Local>, copies: Syntax[]): Syntax {
  const local = node.operand;
  if (node.has(Flag.Declares)) {
    em.annotate(local, null);
    return em.variableName(local);
  }
  let text = `${local.name}Matched`;
  while (em.isVariableName(text)) text += '_';
  const own = name(em.scope.identifier(text));
  copies.push(syntax(Kind.Is, [assign(em.variableName(local), own), syntax(Kind.Declaration, [keyword('var'), keyword('_')])]));
  return own;
}

function constantSyntax(em: BodyEmitter, node: Node): Syntax {
  const { value } = shapeOf(node);
  if (value === null) return keyword('null');
  if (typeof value === 'boolean') return keyword(String(value));
  if (typeof value !== 'bigint') return constant(em.scope, node.type.known === Known.Decimal ? String(value) : value, node.type);
  const exact = integerLiteral(em, value, node.type);
  return (expectOp(node, Op.Pattern).has(PatternFlag.Typed) ? exact : exact.shortest).syntax;
}

function objectPattern(em: BodyEmitter, node: Node, copies: Syntax[]): Syntax {
  const variable = designationOf(node);
  const named = variable ? designation(em, expectOp(node.lastKid, Op.Local), copies) : NONE;
  const positional = node.kids.find((kid) => isKind(kid, PatternKind.Positional));
  const members = node.kids.filter((kid) => isKind(kid, PatternKind.Member)).map((kid) => subpattern(em, kid, copies));
  const isTyped = node.type !== NO_TYPE && !isUnspeakable(node.type);
  if (isTyped && positional === undefined && members.length === 0) {
    if (variable) return syntax(Kind.Declaration, [em.scope.testedType(node.type), named]);
    return em.version >= LanguageVersion.CSharp9
      ? em.scope.typeAsPattern(node.type)
      : syntax(Kind.Declaration, [em.scope.testedType(node.type), keyword('_')]);
  }
  // `(p)` alone is just a pattern in parentheses. It needs a type, a variable or `{ }` to be positional.
  const needsBraces = positional === undefined || (positional.kids.length === 1 && node.type === NO_TYPE && variable === null);
  return syntax(Kind.RecursivePattern, [
    isTyped ? em.scope.testedType(node.type) : NONE,
    positional ? patternSyntax(em, positional, copies) : NONE,
    members.length > 0 || needsBraces ? syntax(Kind.Initializer, members) : NONE,
    named,
  ]);
}

function nameOf(em: BodyEmitter, target: Field | Method): string {
  if (target instanceof Field || !target.isStatic)
    return memberName(em.scope, target instanceof Field ? target : (target.property ?? target)).text;
  em.scope.importNamespace(target.declaring.namespace);
  return em.scope.identifier(target.name.slice('get_'.length));
}

/** `A: p`, and `A.B: p` for `A: { B: p }`. */
function subpattern(em: BodyEmitter, first: Node, copies: Syntax[]): Syntax {
  const names: string[] = [];
  for (let node = first; ; node = node.kids[0].kids[0]) {
    const target = shapeOf(node).member;
    names.push(target === null ? 'Length' : nameOf(em, target));
    const [inner] = node.kids;
    const isPath =
      isKind(inner, PatternKind.Object) && inner.type === NO_TYPE && inner.kids.length === 1 && isKind(inner.kids[0], PatternKind.Member);
    if (isPath && unionPattern(inner, false) === null && em.version >= LanguageVersion.CSharp10) continue;
    const written = syntax(Kind.Argument, [patternSyntax(em, inner, copies)], names.join('.'));
    written.symbol = target;
    return written;
  }
}
