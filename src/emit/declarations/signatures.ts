// Parameters, type parameters and constraints, for members, delegates, lambdas and local functions.

import { annotationOf, Nullability, nullabilityOf } from '../../csharp/annotations.ts';
import { LanguageVersion } from '../../csharp/language.ts';
import { isUsableExtension } from '../../csharp/static-classes.ts';
import { Kind, keyword, keywordCall, NO_SYNTAX, NONE, name, type Syntax, syntax } from '../../csharp/syntax.ts';
import { isForbiddenConstraint } from '../../csharp/type-facts.ts';
import { wasScopedByDefault } from '../../ir/ref-safety.ts';
import { GenericParamFlags } from '../../metadata/flags.ts';
import { Col, makeToken, Table } from '../../metadata/schema.ts';
import { ElementType } from '../../metadata/signatures.ts';
import { decimalConstantOf } from '../../symbols/decimal-constants.ts';
import { Entity } from '../../symbols/entity.ts';
import { Known } from '../../symbols/known.ts';
import { type Method, type Parameter, RefKind } from '../../symbols/members.ts';
import { type Type, TypeKind } from '../../symbols/type.ts';
import type { TypeDef, TypeParameter } from '../../symbols/type-def.ts';
import { constant } from '../constants.ts';
import type { FileScope } from '../file-scope.ts';
import { valueSyntax } from './attribute-syntax.ts';
import { attributeList, Implied, inlineAttributeLists, joined } from './attributes.ts';
import { COMPILER_SERVICES, INTEROP, pseudo } from './pseudo-attributes.ts';
import { parameterName } from './roles.ts';

/** Indexed by `RefKind`. */
const REF_WORDS = ['', 'ref', 'out', 'in', 'ref readonly'];
export const ARGUMENT_WORDS = ['', 'ref', 'out', 'in', 'in'];

const BASES_BESIDE_CLASS = [Known.Object, Known.ValueType, Known.Enum, Known.Delegate, Known.MulticastDelegate];

const NO_PARAMETERS = syntax(Kind.Arguments, NO_SYNTAX);

export function modified(word: string, type: Syntax): Syntax {
  return syntax(Kind.ModifiedType, [type], word);
}

/** The type of a declaration, with its annotations and without any `ref`. */
export function declaredType(scope: FileScope, entity: Entity, type: Type, owner: Method | TypeDef): Syntax {
  return scope.type(type.withoutRef, annotationOf(entity, type, owner));
}

export function returnType(scope: FileScope, method: Method): Syntax {
  const type = method.returnType;
  if (type.known === Known.Void) return scope.type(type);
  const { returnParameter } = method;
  const written = declaredType(scope, returnParameter, type, method.definition);
  return type.isByRef ? modified(REF_WORDS[returnParameter.refKind], written) : written;
}

/** Those from `start` up to `end`, in parentheses. */
export function parameterList(scope: FileScope, method: Method, start = 0, end = method.parameterTypes.length): Syntax {
  if (start === end && !method.isVarArg) return NO_PARAMETERS;
  const { parameters, parameterTypes } = method;
  const written = new Array<Syntax>(end - start);
  let mayHaveDefault = scope.context.settings.version >= LanguageVersion.CSharp4 && !method.isVarArg;
  for (let i = end - 1; i >= start; i--) {
    const isReceiver = i === 0 && isUsableExtension(method) && scope.context.settings.raises('extensions');
    const node = parameterSyntax(scope, method, i, parameterName(method, i), mayHaveDefault && !isReceiver);
    mayHaveDefault &&= node.kids[2] !== NONE || (i === parameterTypes.length - 1 && parameters[i].isParams);
    written[i - start] = isReceiver ? syntax(Kind.Parameter, [modified('this', node.kids[0]), ...node.kids.slice(1)]) : node;
  }
  if (method.isVarArg) written.push(keyword('__arglist'));
  return syntax(Kind.Arguments, written);
}

/** `mayHaveDefault` is false where a required parameter follows; attributes then carry the default. `last` is the index of the last one written. */
export function parameterSyntax(
  scope: FileScope,
  method: Method,
  index: number,
  rawName: string,
  mayHaveDefault = true,
  last = lastListed(method),
): Syntax {
  const parameter = method.parameters[index];
  const type = method.parameterTypes[index];
  let written = declaredType(scope, parameter, type, method.definition);
  const { version } = scope.context.settings;
  const refKind = parameter.refKind === RefKind.RefReadOnly && version < LanguageVersion.CSharp12 ? RefKind.In : parameter.refKind;
  if (refKind !== RefKind.None) written = modified(REF_WORDS[refKind], written);
  const declared = rawName === '' ? NONE : name(scope.identifier(rawName), parameter);
  if (version >= LanguageVersion.CSharp11 && wasScopedByDefault(method, index)) written = modified('scoped', written);
  if (parameter.flags === 0 && parameter.attributes.length === 0) return syntax(Kind.Parameter, [written, declared, NONE]);

  // F# allows `ParamArray` on any parameter.
  if (parameter.isParams && index === last && (type.kind === TypeKind.Array || version >= LanguageVersion.CSharp13))
    written = modified('params', written);
  else if (version >= LanguageVersion.CSharp11 && parameter.hasAttribute('System.Runtime.CompilerServices.ScopedRefAttribute'))
    written = modified('scoped', written);
  const value = mayHaveDefault && parameter.isOptional ? defaultValue(scope, parameter, type.withoutRef) : NONE;
  const lists = inlineAttributeLists(scope, parameter, value === NONE ? Implied.Nothing : Implied.DecimalConstant);
  const hasDefaultAttributes = value === NONE && (parameter.isOptional || parameter.constant !== undefined);
  return syntax(
    Kind.Parameter,
    joined([written, declared, value], hasDefaultAttributes ? joined(defaultAttributes(scope, parameter), lists) : lists),
  );
}

/** An indexer's setter has its value after the parameters that C# lists. */
function lastListed(method: Method): number {
  return method.parameterTypes.length - (method.isSpecialName && method.property?.setter === method.definition ? 2 : 1);
}

function defaultValue(scope: FileScope, parameter: Parameter, type: Type): Syntax {
  if (parameter.refKind === RefKind.Ref || parameter.refKind === RefKind.Out || parameter.isParams) return NONE;
  const plain = type.withoutNullable;
  const value = (plain.known === Known.Decimal ? decimalConstantOf(parameter) : null) ?? parameter.constant;
  if (value === undefined) return NONE;
  if (value !== null) return plain.isValueType || plain.known === Known.String ? constant(scope, value, plain) : NONE;
  if (type.isReferenceType || type.isPointer || type.known === Known.Nullable) return keyword('null');
  return scope.context.settings.version >= LanguageVersion.CSharp7_1 ? keyword('default') : keywordCall('default', scope.type(type));
}

function defaultAttributes(scope: FileScope, parameter: Parameter): Syntax[] {
  const found = parameter.isOptional ? [pseudo(scope, INTEROP, 'Optional')] : [];
  const { constant: value, module } = parameter;
  if (value !== undefined) {
    const code = module.metadata.get(Col.ConstantType, module.metadata.rowWhere(Col.ConstantParent, parameter.token)) & 0xff;
    const type = module.system.type(code === ElementType.Class ? Known.Object : code);
    found.push(pseudo(scope, INTEROP, 'DefaultParameterValue', valueSyntax(scope, { type, value }, true)));
  }
  return found.map((attribute) => attributeList(attribute));
}

/** The kids of a generic declaration's name. */
export function typeParameterList(scope: FileScope, types: readonly Type[]): readonly Syntax[] {
  if (types.length === 0) return NO_SYNTAX;
  return types.map((type) => {
    const { parameter } = type;
    const variance = (parameter?.flags ?? 0) & (GenericParamFlags.Covariant | GenericParamFlags.Contravariant);
    const word = variance === 0 ? NONE : keyword(variance === GenericParamFlags.Covariant ? 'out' : 'in');
    return syntax(Kind.Parameter, [word, scope.type(type), NONE, ...(parameter ? inlineAttributeLists(scope, parameter) : [])]);
  });
}

/** The `where` clauses, or `NONE`. */
export function constraintClauses(scope: FileScope, types: readonly Type[]): Syntax {
  return clausesOf(scope, types, (parameter) => constraintsOf(scope, parameter));
}

/** An override inherits its constraints, and restates only what tells `T?` from `Nullable<T>` in its signature. */
export function inheritedConstraintClauses(scope: FileScope, types: readonly Type[], signature: readonly Syntax[]): Syntax {
  return clausesOf(scope, types, ({ type }) => {
    const { text } = scope.type(type);
    const marks = (node: Syntax): boolean => (node.text === '?' && node.kids[0]?.text === text) || node.kids.some(marks);
    return type.isValueType || !signature.some(marks) ? [] : [keyword(type.isReferenceType ? 'class' : 'default')];
  });
}

function clausesOf(scope: FileScope, types: readonly Type[], constraints: (parameter: TypeParameter) => Syntax[]): Syntax {
  const clauses: Syntax[] = [];
  for (const type of types) {
    const found = type.parameter ? constraints(type.parameter) : [];
    if (found.length > 0) clauses.push(syntax(Kind.Clause, [keyword('where'), scope.type(type), keyword(':'), syntax(Kind.List, found)]));
  }
  return clauses.length === 0 ? NONE : syntax(Kind.List, clauses);
}

function constraintsOf(scope: FileScope, parameter: TypeParameter): Syntax[] {
  const { flags, module, owner } = parameter;
  if (!owner) return [];
  const rows = module.metadata.rowsWhere(Col.GenericParamConstraintOwner, parameter.token);
  const classes: Syntax[] = [];
  const others: Syntax[] = [];
  parameter.constraints.forEach((type, i) => {
    if (type.known === Known.ValueType || type.known === Known.Object || isForbiddenConstraint(type)) return;
    const written = declaredType(scope, new Entity(module, makeToken(Table.GenericParamConstraint, rows[i])), type, owner);
    (type.def && !type.isInterface ? classes : others).push(written);
  });
  const nullability = scope.context.settings.version >= LanguageVersion.CSharp8 ? nullabilityOf(parameter, owner) : Nullability.Oblivious;
  const found = [...classes, ...others];
  if (flags & GenericParamFlags.ValueType) {
    found.unshift(keyword(parameter.hasAttribute(`${COMPILER_SERVICES}.IsUnmanagedAttribute`) ? 'unmanaged' : 'struct'));
  } else {
    if (saysClass(parameter)) found.unshift(keyword(nullability === Nullability.Annotated ? 'class?' : 'class'));
    else if (nullability === Nullability.NotAnnotated) found.unshift(keyword('notnull'));
    if (flags & GenericParamFlags.DefaultConstructor) found.push(keyword('new()'));
  }
  if (flags & GenericParamFlags.AllowByRefLike) found.push(keyword('allows ref struct'));
  return found;
}

/** F# sets the flag beside any base class. C# allows `class` only beside `Enum` and the bases of delegates. */
function saysClass({ flags, constraints }: TypeParameter): boolean {
  if (constraints.some(isForbiddenConstraint)) return true;
  if (!(flags & GenericParamFlags.ReferenceType)) return false;
  return constraints.every(({ def, isInterface, known }) => !def || def.isMissing || isInterface || BASES_BESIDE_CLASS.includes(known));
}

/** The `I` of `I.Name`, with the annotations that it has in the list of bases. */
export function implementedInterface(scope: FileScope, method: Method, implemented: Method): Syntax {
  const index = method.declaring.interfaces.indexOf(implemented.owner);
  const written = index < 0 ? scope.type(implemented.owner) : baseInterface(scope, method.declaring, index);
  // An alias before the interface, as protoc writes them, becomes part of the member's name.
  const alias = /^(?!global::)([A-Za-z]\w*)::/.exec(method.name)?.[1];
  return alias ? scope.throughAlias(alias, implemented.declaring, written) : written;
}

export function baseInterface(scope: FileScope, def: TypeDef, index: number): Syntax {
  const type = def.interfaces[index];
  if (type.args.length === 0) return scope.type(type);
  const row = def.module.metadata.rowsWhere(Col.InterfaceImplClass, def.token)[index];
  return withoutQuestionMark(declaredType(scope, new Entity(def.module, makeToken(Table.InterfaceImpl, row)), type, def));
}

/** A base type has no nullability of its own, whatever the enclosing default says. */
export function withoutQuestionMark(type: Syntax): Syntax {
  return type.kind === Kind.SuffixedType && type.text === '?' ? type.kids[0] : type;
}
