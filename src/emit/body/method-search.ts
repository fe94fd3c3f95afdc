// Finds a generic method by reflection where the framework cannot name a method's type parameter, as before .NET Standard 2.1.
//
//   typeof(C).GetMethod("M", flags)
//   Array.Find(typeof(C).GetMethods(flags), method => method.Name == "M" && method.GetParameters().Length == 2)

import { Operator } from '../../csharp/operators.ts';
import { stringLiteral } from '../../csharp/print/literals.ts';
import { binary, invoke, Kind, literal, member, NONE, name, type Syntax, syntax } from '../../csharp/syntax.ts';
import type { Method } from '../../symbols/members.ts';
import { type Type, TypeKind } from '../../symbols/type.ts';
import type { BodyEmitter } from './emitter.ts';
import { freshName } from './operators/fresh-names.ts';

/** As `Type.ToString` gives it. */
function reflectedText(type: Type): string {
  if (type.parameter?.ofMethod) return type.parameter.name;
  if (type.isByRef) return `${reflectedText(type.element)}&`;
  if (type.kind === TypeKind.Pointer) return `${reflectedText(type.element)}*`;
  if (type.kind === TypeKind.Array) return `${reflectedText(type.element)}[${','.repeat(Math.max(type.rank - 1, 0))}]`;
  if (type.parameter || !type.def) throw new Error(`C# cannot find a method by a parameter of type ${type}`);
  return type.args.length > 0 ? `${type.def.fullName}[${type.args.map(reflectedText)}]` : type.def.fullName;
}

/** Something that reflection can tell of a method: its value for a given one, and how to ask for it. */
interface Trait {
  readonly of: (method: Method) => string;
  readonly asked: Syntax;
}

function traitsOf(target: Method, variable: Syntax): Trait[] {
  const ask = (receiver: Syntax, method: string): Syntax => invoke(member(receiver, name(method)), []);
  const parameter = (i: number): Syntax => syntax(Kind.Index, [ask(variable, 'GetParameters'), literal(`${i}`)], '[');
  return [
    { of: ({ signature }) => `${signature.genericArity}`, asked: member(ask(variable, 'GetGenericArguments'), name('Length')) },
    { of: ({ parameterTypes }) => `${parameterTypes.length}`, asked: member(ask(variable, 'GetParameters'), name('Length')) },
    ...target.parameterTypes.map((_, i) => ({
      of: ({ parameterTypes }: Method) => stringLiteral(reflectedText(parameterTypes[i])),
      asked: ask(member(parameter(i), name('ParameterType')), 'ToString'),
    })),
  ];
}

/** `owner`, `text` and `flags` are the type, the name and the `BindingFlags`, already written. */
export function genericMethodSearch(em: BodyEmitter, owner: Syntax, text: Syntax, flags: Syntax, target: Method): Syntax {
  const declared = binary(Operator.Or, flags, em.staticMember('System.Reflection', 'BindingFlags', 'DeclaredOnly'));
  let rivals = target.declaring.methodsNamed(target.name).filter((method) => method !== target && method.isStatic === target.isStatic);
  if (rivals.length === 0) return invoke(member(owner, name('GetMethod')), [text, declared]);

  const variable = freshName(em, 'method');
  let test = binary(Operator.Equal, member(variable, name('Name')), text);
  for (const { of, asked } of traitsOf(target, variable)) {
    const alike = rivals.filter((rival) => of(rival) === of(target));
    if (alike.length < rivals.length) test = binary(Operator.AndAlso, test, binary(Operator.Equal, asked, literal(of(target))));
    rivals = alike;
  }
  if (rivals.length > 0) throw new Error(`C# cannot tell the generic method ${target} from its overloads`);
  const predicate = syntax(Kind.Lambda, [syntax(Kind.Arguments, [syntax(Kind.Parameter, [NONE, variable, NONE])]), test, NONE], '');
  return invoke(em.staticMember('System', 'Array', 'Find'), [invoke(member(owner, name('GetMethods')), [declared]), predicate]);
}
