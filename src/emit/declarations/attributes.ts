// Which attributes a declaration shows: its flags and custom attributes, less those that its syntax already stands for.

import { print } from '../../csharp/print/index.ts';
import { comment, Kind, NO_SYNTAX, NONE, type Syntax, syntax } from '../../csharp/syntax.ts';
import { type Body, Feature } from '../../ir/body.ts';
import type { Context } from '../../ir/context.ts';
import { MethodImplFlags } from '../../metadata/flags.ts';
import { Col } from '../../metadata/schema.ts';
import type { Attribute } from '../../symbols/attributes.ts';
import type { Entity } from '../../symbols/entity.ts';
import { Field, Method, Parameter } from '../../symbols/members.ts';
import { Type } from '../../symbols/type.ts';
import { TypeDef } from '../../symbols/type-def.ts';
import type { FileScope } from '../file-scope.ts';
import { addAsyncForm } from './async-form.ts';
import { attributeSyntax, withoutClosedArguments } from './attribute-syntax.ts';
import { isAllowedOn } from './attribute-usage.ts';
import { noteConditionalUse } from './conditional-symbols.ts';
import { reportFailure, reportMismatch } from './failures.ts';
import { isEmbeddedAttribute, isPrintedType, MODULE_INITIALIZER, runsMarkedInitializers } from './generated.ts';
import { addFieldFlags, addMethodFlags, addParameterFlags, addTypeFlags, COMPILER_SERVICES } from './pseudo-attributes.ts';
import { addZeroing } from './zeroed-memory.ts';

/** What a declaration's form implies, so that writing it too would be clutter or an error. */
export enum Implied {
  Nothing = 0,
  /** Written by the compiler: `CompilerGenerated` and the debugger's hints. */
  Generated = 1 << 0,
  StateMachine = 1 << 1,
  /** The step-through marker of an async method in a Debug build. */
  StepThrough = 1 << 2,
  DecimalConstant = 1 << 3,
  DefaultMember = 1 << 4,
  /** The lock of an old compiler's event accessors. */
  Synchronized = 1 << 5,
  /** `runtime` code, as a delegate's methods have. */
  RuntimeCode = 1 << 6,
  /** Set for every declaration. */
  Reserved = 1 << 7,
  /** What a source generator adds in its own part of the declaration. */
  Regenerated = 1 << 8,
  Union = 1 << 9,
  /** The marker that Mono's compiler puts on an iterator method. */
  Hidden = 1 << 10,
  /** The flag for zeroed memory, of code that has no `stackalloc`. */
  Zeroing = 1 << 11,
}

/** What needs no attribute, given a method's code. Most of it is what the compiler puts on a method because of its state machine. */
export function impliedByBody(body: Body, { compiler }: Context): number {
  if (!body.wasStateMachine) return body.has(Feature.LocalAlloc) ? Implied.Nothing : Implied.Zeroing;
  const { isAsync } = body;
  if (compiler.hidesMachinesFromDebugger) return Implied.StateMachine | (isAsync ? Implied.StepThrough : Implied.Hidden);
  return Implied.StateMachine | (isAsync && compiler.isDebugBuild ? Implied.StepThrough : Implied.Nothing);
}

const RESERVED = [
  'CompilationRelaxations',
  'CompilerFeatureRequired',
  'Dynamic',
  'Extension',
  'ExtensionMarker',
  'FixedBuffer',
  'IsByRefLike',
  'IsClosedType',
  'IsReadOnly',
  'IsUnmanaged',
  'NativeInteger',
  'Nullable',
  'NullableContext',
  'NullablePublicOnly',
  'ParamCollection',
  'PreserveBaseOverrides',
  'RefSafetyRules',
  'RequiredMember',
  'RequiresLocation',
  'RuntimeCompatibility',
  'ScopedRef',
  'TupleElementNames',
];

const IMPLIED_BY = new Map<string, Implied>([
  ...RESERVED.map((stem): [string, Implied] => [`${COMPILER_SERVICES}.${stem}Attribute`, Implied.Reserved]),
  // The assembly's own row has the last word on these.
  ...['Culture', 'Flags', 'Version'].map((stem): [string, Implied] => [`System.Reflection.Assembly${stem}Attribute`, Implied.Reserved]),
  ['System.ParamArrayAttribute', Implied.Reserved],
  ['System.Diagnostics.DebuggableAttribute', Implied.Reserved],
  ['System.Security.UnverifiableCodeAttribute', Implied.Reserved],
  [`${COMPILER_SERVICES}.CompilerGeneratedAttribute`, Implied.Generated],
  ['System.CodeDom.Compiler.GeneratedCodeAttribute', Implied.Regenerated],
  [`${COMPILER_SERVICES}.SkipLocalsInitAttribute`, Implied.Regenerated],
  ['System.Diagnostics.DebuggerBrowsableAttribute', Implied.Generated],
  [`${COMPILER_SERVICES}.AsyncStateMachineAttribute`, Implied.StateMachine],
  [`${COMPILER_SERVICES}.IteratorStateMachineAttribute`, Implied.StateMachine],
  [`${COMPILER_SERVICES}.AsyncIteratorStateMachineAttribute`, Implied.StateMachine],
  ['System.Diagnostics.DebuggerHiddenAttribute', Implied.Hidden],
  ['System.Diagnostics.DebuggerStepThroughAttribute', Implied.StepThrough],
  [`${COMPILER_SERVICES}.DecimalConstantAttribute`, Implied.DecimalConstant],
  [`${COMPILER_SERVICES}.UnionAttribute`, Implied.Union],
  ['System.Reflection.DefaultMemberAttribute', Implied.DefaultMember],
]);

/** It names a place in the lost source. The IL already calls the interceptor from there. A generator declares it as a `file` class. */
const INTERCEPTS_LOCATION = /^System\.Runtime\.CompilerServices\.(?:<.*__)?InterceptsLocationAttribute$/;

/** F# and Visual Basic put these where C# may not. They speak only to a debugger or to that compiler, so there they are left out. */
const TOOL_HINT =
  /^(?:System\.(?:Diagnostics\.Debugger|Runtime\.CompilerServices\.CompilerGenerated)|Microsoft\.FSharp\.Core\.(?:CLIEvent|WarnOnWithoutNullArgument)Attribute$|Microsoft\.VisualBasic\.CompilerServices\.StandardModuleAttribute$)/;

/** The compiler repeats a property's `MemberNotNull` and `MemberNotNullWhen` on its accessors. */
function isCopiedFromProperty(entity: Entity, { typeName, row, module: { metadata } }: Attribute): boolean {
  if (!(entity instanceof Method) || !typeName.startsWith('System.Diagnostics.CodeAnalysis.MemberNotNull')) return false;
  const value = metadata.get(Col.CustomAttributeValue, row);
  return (
    entity.property?.attributes.some((own) => own.typeName === typeName && metadata.get(Col.CustomAttributeValue, own.row) === value) ===
    true
  );
}

function isImplied(entity: Entity, attribute: Attribute, implied: number): boolean {
  const impliedBy = IMPLIED_BY.get(attribute.typeName);
  // An obfuscator that renames a state machine may leave its old name here.
  if (impliedBy === Implied.StateMachine && !(implied & impliedBy))
    return attribute.args.some(({ value }) => value instanceof Type && value.def?.isMissing);
  if (impliedBy !== undefined) return (impliedBy & (implied | Implied.Reserved)) !== 0;
  // The mark does nothing at run time. Where `<Module>` is printed, or calls nothing, it must not start the method.
  if (attribute.typeName === MODULE_INITIALIZER) return !entity.module.typeDef(1).methods.some(runsMarkedInitializers);
  if (INTERCEPTS_LOCATION.test(attribute.typeName)) return true;
  if (attribute.typeName !== 'System.ObsoleteAttribute') return isCopiedFromProperty(entity, attribute);
  // Ref structs and constructors of types with required members are marked so that older compilers refuse them.
  const message = attribute.args[0]?.value;
  const isMarked = entity instanceof TypeDef ? entity.isByRefLike : entity instanceof Method && entity.isConstructor;
  return isMarked && typeof message === 'string' && message.endsWith('are not supported in this version of your compiler.');
}

function addFlags(scope: FileScope, entity: Entity, implied: number, into: Syntax[]): void {
  if (entity instanceof Parameter) addParameterFlags(scope, entity, into);
  else if (entity instanceof Field) addFieldFlags(scope, entity, into);
  else if (entity instanceof TypeDef) addTypeFlags(scope, entity, into);
  else if (entity instanceof Method && !(implied & Implied.Regenerated)) {
    const synchronized = implied & Implied.Synchronized ? MethodImplFlags.Synchronized : 0;
    addMethodFlags(scope, entity, synchronized | (implied & Implied.RuntimeCode ? MethodImplFlags.Runtime : 0), into);
    if (!(implied & Implied.Zeroing)) addZeroing(scope, entity, into);
    if (implied & Implied.StateMachine) addAsyncForm(scope, entity, into);
  }
}

export function attributeList(attribute: Syntax, target = ''): Syntax {
  return syntax(Kind.AttributeList, [attribute], target);
}

/** One list for each attribute. One that cannot be read is reported, and a comment takes its place. */
export function attributeLists(scope: FileScope, entity: Entity, implied: number = Implied.Nothing, target = ''): readonly Syntax[] {
  const found: Syntax[] = [];
  try {
    addFlags(scope, entity, implied, found);
  } catch (error) {
    found.push(reportFailure(scope, entity, error, 'an attribute'));
  }
  const { attributes } = entity;
  // Calls of a local function do not go by its method's name.
  if (attributes.length > 1 && entity instanceof Method && entity.isCompilerGenerated) noteConditionalUse(scope, entity);
  for (let i = 0; i < attributes.length; i++) {
    try {
      if (isImplied(entity, attributes[i], implied)) continue;
      attributes[i].checkIntact();
      const { declaring } = attributes[i].ctor;
      if (declaring.module === entity.module && isEmbeddedAttribute(declaring) && !isPrintedType(declaring)) {
        found.push(comment(`The compiler marked this with ${declaring.name}, which it alone may use.`));
        continue;
      }
      const written = scope.attribute(attributes[i], attributeSyntax);
      const allowed = isAllowedOn(entity, i) ? withoutClosedArguments(attributes[i], written) : null;
      if (allowed !== written && !TOOL_HINT.test(attributes[i].typeName))
        found.push(reportMismatch(scope, entity, `the IL has ${print(attributeList(written)).trim()}, which C# does not allow here`));
      if (allowed) found.push(allowed);
    } catch (error) {
      found.push(reportFailure(scope, entity, error, `the attribute ${attributes[i].typeName}`));
    }
  }
  return found.length === 0 ? NO_SYNTAX : inLists(found, target);
}

function inLists(items: readonly Syntax[], target: string): Syntax[] {
  return items.map((item) => (item.kind === Kind.Comment ? item : attributeList(item, target)));
}

/** For a place within a line, where no comment can stand. */
export function inlineAttributeLists(scope: FileScope, entity: Entity, implied: number = Implied.Nothing, target = ''): readonly Syntax[] {
  const lists = attributeLists(scope, entity, implied, target);
  return lists.length === 0 ? lists : lists.filter((list) => list.kind === Kind.AttributeList);
}

export function joined(first: readonly Syntax[], second: readonly Syntax[]): readonly Syntax[] {
  return second.length === 0 ? first : [...first, ...second];
}

export function preamble(items: readonly Syntax[]): Syntax {
  return items.length === 0 ? NONE : syntax(Kind.Preamble, items);
}
