import { LanguageVersion } from '../../csharp/language.ts';
import { Form, Operand } from '../../csharp/operand.ts';
import { Kind, NONE, type Syntax } from '../../csharp/syntax.ts';
import { invokeOf, isRefLike } from '../../csharp/type-facts.ts';
import { ByTypes } from '../../symbols/by-types.ts';
import { Known } from '../../symbols/known.ts';
import type { Type } from '../../symbols/type.ts';
import { constantNode, type LambdaNode, type ParameterNode, type Tree, unaryNode } from '../../trees/tree.ts';
import { Fault, fail, notInTree, type Place, requireVersion, TOO_COMPLEX } from '../errors.ts';
import { type Bound, typeless, typeName } from './bound.ts';
import { coerce, treeOf } from './convert.ts';
import { bind } from './expressions.ts';
import type { Scope } from './scope.ts';
import { bindType } from './types.ts';

/** A lambda as written, or one that a query clause stands for. */
export interface LambdaSource {
  readonly names: readonly string[];
  readonly types: readonly Type[] | null;
  readonly returnType: Type | null;
  /** Whether its body could be a statement. */
  readonly fitsVoid: boolean;
  body(parameters: readonly ParameterNode[]): Bound;
}

interface Attempt {
  readonly parameters: readonly ParameterNode[];
  readonly body: Bound;
}

export function bindLambda(scope: Scope, node: Syntax): Bound {
  const [{ kids: parameters }, body, returnType = NONE] = node.kids;
  const names = parameters.map(({ kids }) => kids[1].text);
  const hasDiscards = names.indexOf('_') !== names.lastIndexOf('_');
  const { version } = scope.binder;
  if (hasDiscards) requireVersion(node, version, LanguageVersion.CSharp9, 'A discard parameter');
  const isTyped = parameters[0]?.kids[0] !== NONE;
  for (const [i, parameter] of parameters.entries()) {
    if ((parameter.kids[0] !== NONE) !== isTyped) fail(parameter, 748, 'Either all parameters have a type, or none');
    if (names[i] !== '_' && names.indexOf(names[i]) < i) fail(parameter, 100, `There are two parameters '${names[i]}'`);
    if (version < LanguageVersion.CSharp8 && scope.find(names[i]))
      fail(parameter, 136, `'${names[i]}' hides an outer name, which needs C# 8`);
  }
  const isStatement =
    body.kind === Kind.Invoke || body.kind === Kind.New || body.kind === Kind.Assign || body.text === '++' || body.text === '--';
  // Where the whole body is `checked(…)`, so is the conversion of what it returns.
  return lambdaOf(scope.within(body.kind === Kind.KeywordCall ? body.text : ''), node, {
    names,
    types: isTyped ? parameters.map(({ kids }) => bindType(scope, kids[0])) : null,
    returnType: returnType === NONE ? null : bindType(scope, returnType, returnType.kind === Kind.Keyword),
    fitsVoid: isStatement,
    body(nodes) {
      let inner = node.text === 'static' ? scope.declare('', constantNode(scope.type(Known.Object), null), true) : scope;
      for (const parameter of nodes) if (!hasDiscards || parameter.name !== '_') inner = inner.declare(parameter.name, parameter);
      return bind(inner, body);
    },
  });
}

/** The body is bound once for each list of parameter types that overload resolution tries. */
export function lambdaOf(scope: Scope, at: Place, source: LambdaSource): Bound {
  const { names, types, returnType } = source;
  const attempts = new ByTypes<Attempt | Fault>();
  const outcomes: (Attempt | Fault)[] = [];
  const attempt = (parameterTypes: readonly Type[]): Attempt | Fault => {
    const earlier = attempts.get(parameterTypes);
    if (earlier) return earlier;
    const outcome = attempts.add([...parameterTypes], tryBody(scope, source, parameterTypes));
    outcomes.push(outcome);
    return outcome;
  };
  const bound = typeless(at, Form.Lambda, (type) => completed(scope, at, source, type, attempt));
  bound.lambda = {
    parameterCount: names.length,
    explicitTypes: types,
    refKinds: [],
    isAsync: false,
    isExpression: true,
    fitsVoid: source.fitsVoid,
    results(parameterTypes) {
      const outcome = attempt(parameterTypes);
      if (outcome instanceof Fault) return null;
      const result = returnType ? new Operand(returnType) : outcome.body;
      return result.type?.known === Known.Void ? [] : [result];
    },
  };
  bound.bodyFault = () => (outcomes.every((outcome) => outcome instanceof Fault) ? (outcomes[0] ?? null) : null);
  return bound;
}

function tryBody({ job }: Scope, source: LambdaSource, types: readonly Type[]): Attempt | Fault {
  const { depth } = job;
  const parameters = types.map((type, i): ParameterNode => ({ kind: 'Parameter', type, name: source.names[i], isByRef: false }));
  try {
    return { parameters, body: source.body(parameters) };
  } catch (error) {
    if (!(error instanceof Fault) || error.code === TOO_COMPLEX) throw error;
    job.depth = depth;
    return error;
  }
}

/** Whether a lambda or method group converts to it through its own delegate type. */
export function takesAnyFunction(scope: Scope, { known }: Type): boolean {
  if (scope.binder.version < LanguageVersion.CSharp10) return false;
  return known === Known.Object || known === Known.Delegate || known === Known.Expression || known === Known.LambdaExpression;
}

function completed(scope: Scope, at: Place, source: LambdaSource, type: Type, attempt: (types: readonly Type[]) => Attempt | Fault): Tree {
  const isTree = type.known === Known.ExpressionOfT;

  const invoke =
    invokeOf(type) ??
    fail(at, isTree ? 835 : takesAnyFunction(scope, type) ? 8917 : 1660, `A lambda cannot be converted to '${typeName(type)}'`);
  const { owner, parameterTypes, returnType } = invoke;
  const count = source.names.length;
  if (parameterTypes.length !== count) fail(at, 1593, `'${typeName(owner)}' does not take ${count} arguments`);
  if (source.types?.some((own, i) => own !== parameterTypes[i]))
    fail(at, 1661, `The parameter types are not those of '${typeName(owner)}'`);
  if (parameterTypes.some(({ isByRef }) => isByRef))
    fail(at, 1676, `'${typeName(owner)}' has a ref, in or out parameter, which a tree cannot`);
  if (source.returnType && source.returnType !== returnType) fail(at, 8934, `The return type is not that of '${typeName(owner)}'`);
  const outcome = attempt(parameterTypes);
  if (outcome instanceof Fault) throw outcome;
  const { parameters, body } = outcome;
  const isVoid = returnType.known === Known.Void;
  if (isVoid && !source.fitsVoid) fail(body, 201, 'Only a call or a new object can be the body of a lambda that returns nothing');
  const lambda: LambdaNode = { kind: 'Lambda', type: owner, parameters, body: isVoid ? treeOf(body) : coerce(scope, body, returnType) };
  const restricted = parameterTypes.find(isRefLike);
  if (restricted) notInTree(at, 8640, `the ref struct '${typeName(restricted)}'`);
  return isTree ? unaryNode('Quote', type, lambda) : lambda;
}
