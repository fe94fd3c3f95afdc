// The ids of XML documentation files, as in M:Ns.Outer`1.Inner.Map``1(`0,System.Func{`0,``0}).

import { Known } from './known.ts';
import { Field, type Member, Method, Property } from './members.ts';
import { type Type, TypeKind } from './type.ts';
import { TypeDef } from './type-def.ts';

const CONVERSIONS = ['op_Implicit', 'op_Explicit', 'op_CheckedExplicit'];
const NAME_ESCAPES: Readonly<Record<string, string>> = { '.': '#', '<': '{', '>': '}' };

export function documentationId(symbol: TypeDef | Member): string {
  if (symbol instanceof TypeDef) return `T:${definitionName(symbol)}`;
  const ownName = symbol.name.replace(/^.*::/, '').replace(/[.<>]/g, (char) => NAME_ESCAPES[char]);
  const name = `${definitionName(symbol.declaring)}.${ownName}`;
  if (symbol instanceof Method) return `M:${name}${methodSuffix(symbol)}`;
  if (symbol instanceof Property) return `P:${name}${parameterList(symbol.parameterTypes.map(typeName))}`;
  return `${symbol instanceof Field ? 'F' : 'E'}:${name}`;
}

function methodSuffix(method: Method): string {
  const { genericArity, parameterTypes, returnType } = method.signature;
  const parameters = parameterTypes.map(typeName);
  if (method.isVarArg) parameters.push('');
  const isConversion = CONVERSIONS.includes(method.name) && returnType.known !== Known.Void;
  return `${genericArity > 0 ? `\`\`${genericArity}` : ''}${parameterList(parameters)}${isConversion ? `~${typeName(returnType)}` : ''}`;
}

function parameterList(names: readonly string[]): string {
  return names.length > 0 ? `(${names.join(',')})` : '';
}

function definitionName(def: TypeDef): string {
  return def.declaring ? `${definitionName(def.declaring)}.${def.metadataName}` : def.fullName;
}

/** Each enclosing type takes its own share of the arguments. */
function instanceName(def: TypeDef, args: readonly Type[]): string {
  const inherited = Math.max(args.length - def.arity, 0);
  const outer = def.declaring ? instanceName(def.declaring, args.slice(0, inherited)) : def.namespace;
  const own = inherited < args.length ? `${def.name}{${args.slice(inherited).map(typeName).join(',')}}` : def.metadataName;
  return outer ? `${outer}.${own}` : own;
}

function typeName(type: Type): string {
  if (type.def) return instanceName(type.def, type.args);
  if (type.parameter) return `${type.parameter.ofMethod ? '``' : '`'}${type.parameter.index}`;
  if (type.signature) return `=FUNC:${typeName(type.signature.returnType)}${parameterList(type.signature.parameterTypes.map(typeName))}`;
  if (type.kind === TypeKind.Array) return `${typeName(type.element)}[${new Array(type.rank).fill('0:').join(',')}]`;
  return `${typeName(type.element)}${type.isByRef ? '@' : '*'}`;
}
