import { isBracketed } from '../../compiler/names/members.ts';
import { hasGeneratedName } from '../../compiler/names/types.ts';
import { LanguageVersion } from '../../csharp/language.ts';
import { OPERATORS, type OperatorName, operatorByMethodName } from '../../csharp/operators.ts';
import { Kind, keyword, member, NONE, name, type Syntax, syntax } from '../../csharp/syntax.ts';
import type { Body } from '../../ir/body.ts';
import { isThis } from '../../ir/match.ts';
import { type Node, Op } from '../../ir/node.ts';
import { Finally, Instance, Try } from '../../ir/parts.ts';
import { Access } from '../../metadata/flags.ts';
import { Known } from '../../symbols/known.ts';
import type { Method } from '../../symbols/members.ts';
import type { FileScope } from '../file-scope.ts';
import { attributeList, attributeLists, Implied, joined, preamble } from './attributes.ts';
import { reportMismatch } from './failures.ts';
import { isGeneratedMember } from './generated.ts';
import { type MethodCode, methodCode, within } from './method-code.ts';
import {
  ACCESS_WORDS,
  explicitlyImplemented,
  externWord,
  isReadOnlyMember,
  isWrittenAsOverride,
  memberModifiers,
  takeUnsafeWord,
} from './modifiers.ts';
import { declaredOperator, isConversion } from './operator-rules.ts';
import { COMPILER_SERVICES, pseudo } from './pseudo-attributes.ts';
import { declaredName } from './roles.ts';
import {
  constraintClauses,
  implementedInterface,
  inheritedConstraintClauses,
  parameterList,
  returnType,
  typeParameterList,
} from './signatures.ts';
import { typeName } from './type-header.ts';

const NEVER = Number.POSITIVE_INFINITY;

export function methodAttributes(scope: FileScope, method: Method, implied: number): readonly Syntax[] {
  const own = attributeLists(scope, method, implied);
  const { returnParameter } = method;
  return returnParameter.isMissing ? own : joined(own, attributeLists(scope, returnParameter, Implied.Nothing, 'return'));
}

/** In an extension block, `method` is the implementation of `declared`; elsewhere they are the same. */
export function methodDeclaration(scope: FileScope, method: Method, declared = method): Syntax {
  return within(scope, method, () => {
    if (isFinalizer(method)) return finalizer(scope, method);
    const { settings } = scope.context;
    const code = methodCode(scope, method, LanguageVersion.CSharp6);
    const implemented = explicitlyImplemented(method);
    const operator = implemented ? implementedOperator(implemented) : declared.isSpecialName ? declaredOperator(declared, settings) : null;
    const generics =
      declared === method ? method.typeArguments : method.typeArguments.slice(method.typeArguments.length - declared.typeArguments.length);
    const result = returnType(scope, method);
    const parameters = parameterList(scope, method, method.parameterTypes.length - declared.parameterTypes.length);
    const qualifier = implemented ? implementedInterface(scope, method, implemented) : NONE;
    let title = operator ? operatorTitle(operator, qualifier, result, method) : NONE;
    if (!operator) {
      title = name(scope.identifier(implemented?.name ?? declaredName(scope, method)), method, typeParameterList(scope, generics));
      if (implemented) title = member(qualifier, title);
    }
    let constraints = NONE;
    if (generics.length > 0) {
      const isInherited = implemented !== null || isWrittenAsOverride(method);
      constraints = isInherited ? inheritedConstraintClauses(scope, generics, [result, parameters]) : constraintClauses(scope, generics);
    }
    let attributes = methodAttributes(scope, method, code.implied);
    if (declared.isSpecialName && !operator && !settings.isLoweredView && !declared.association) {
      attributes = [attributeList(pseudo(scope, COMPILER_SERVICES, 'SpecialName')), ...attributes];
    }
    const modifiers =
      (declared === method ? ownModifiers(scope, method) : ACCESS_WORDS[declared.access] + (declared.isStatic ? 'static ' : '')) +
      externWord(method) +
      (isReadOnlyMember(scope, method) ? 'readonly ' : '') +
      takeUnsafeWord(scope) +
      (code.isAsync ? 'async ' : '');
    const type = operator && isConversion(operator.operator) ? NONE : result;
    return syntax(
      Kind.MethodDeclaration,
      [preamble(attributes), type, title, parameters, NONE, constraints, code.body],
      modifiers.trimEnd(),
    );
  });
}

/** A local function that was renamed, and is printed as a method, still does. */
function takesPrivateStruct({ parameterTypes, declaring }: Method): boolean {
  const def = parameterTypes.at(-1)?.isByRef ? parameterTypes[parameterTypes.length - 1].element.def : null;
  return def?.declaring === declaring && def.access === Access.Private;
}

/** A local function's method is internal, although the closure types in its signature are private. */
function ownModifiers(scope: FileScope, method: Method): string {
  const words = memberModifiers(method, method);
  const isLocalFunction = isBracketed(method.name)
    ? !hasGeneratedName(method.declaring) && isGeneratedMember(method)
    : method.isStatic && method.access === Access.Internal && takesPrivateStruct(method);
  return isLocalFunction && !scope.context.settings.isLoweredView ? words.replace(ACCESS_WORDS[method.access], 'private ') : words;
}

function implementedOperator(implemented: Method): OperatorName | null {
  return implemented.isSpecialName ? operatorByMethodName(implemented.name) : null;
}

function operatorTitle({ operator, isChecked, isInstance }: OperatorName, qualifier: Syntax, result: Syntax, method: Method): Syntax {
  const { token, arity } = OPERATORS[operator];
  const word = keyword('operator');
  word.symbol = method;
  const parts = [qualifier === NONE ? word : member(qualifier, word), ...(isChecked ? [keyword('checked')] : [])];
  if (isConversion(operator)) return syntax(Kind.Clause, [keyword(token), ...parts, result]);
  return syntax(Kind.Clause, [...parts, keyword(isInstance && arity === 2 ? `${token}=` : token)]);
}

export function constructorDeclaration(scope: FileScope, method: Method, code: MethodCode, isUnsafe: boolean): Syntax {
  return within(scope, method, () => {
    scope.usedUnsafe ||= isUnsafe;
    const parameters = parameterList(scope, method);
    const attributes = preamble(attributeLists(scope, method, code.implied));
    const modifiers = (method.isStatic ? 'static ' : ACCESS_WORDS[method.access]) + externWord(method) + takeUnsafeWord(scope);
    const title = name(typeName(scope, method.declaring), method);
    return syntax(Kind.MethodDeclaration, [attributes, NONE, title, parameters, code.initializer, NONE, code.body], modifiers.trimEnd());
  });
}

function isFinalizer(method: Method): boolean {
  if (method.name !== 'Finalize' || method.parameterTypes.length > 0 || method.returnType.known !== Known.Void) return false;
  return method.access === Access.Protected && method.isVirtual && (method.isOverride || method.owner.known === Known.Object);
}

function finalizer(scope: FileScope, method: Method): Syntax {
  const code = methodCode(scope, method, NEVER, (body) => {
    const inherited = method.overridden;
    const mayBeSkipped = inherited === null || inherited.owner.known === Known.Object || body.root.kids[0]?.op === Op.Throw;
    if (!dropBaseFinalize(body) && !mayBeSkipped)
      scope.remarks.push(reportMismatch(scope, method, 'the IL does not end by calling the base finalizer'));
  });
  const title = name(`~${typeName(scope, method.declaring)}`, method);
  const kids = [preamble(attributeLists(scope, method)), NONE, title, syntax(Kind.Arguments, []), NONE, NONE, code.body];
  return syntax(Kind.MethodDeclaration, kids, (externWord(method) + takeUnsafeWord(scope)).trimEnd());
}

/** `~C() { … }` is lowered to `try { … } finally { base.Finalize(); }`. Returns whether the call was there. */
function dropBaseFinalize({ root, method }: Body): boolean {
  const isBaseCall = (node: Node | undefined): boolean =>
    node?.op === Op.Call &&
    node.operand.name === 'Finalize' &&
    node.kids.length === 1 &&
    isThis(node.kids[Instance.Receiver]) &&
    node.operand.declaring !== method.declaring;
  const last = root.kids.at(-1);
  if (isBaseCall(last)) {
    root.kids = root.kids.slice(0, -1);
    return true;
  }
  if (last?.op !== Op.Try || last.lastKid.op !== Op.Finally) return false;
  const cleanup = last.lastKid.kids[Finally.Body];
  if (!isBaseCall(cleanup.kids.at(-1))) return false;
  cleanup.kids = cleanup.kids.slice(0, -1);
  if (cleanup.kids.length > 0) return true;
  last.kids = last.kids.slice(0, -1);
  if (last.kids.length === 1) root.kids = [...root.kids.slice(0, -1), ...last.kids[Try.Body].kids];
  return true;
}
