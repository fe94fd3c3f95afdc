// The part of a form that the Windows Forms designer owns, `X.Designer.cs`. The designer does not compile it, but reads it statement
// by statement, and knows only the C# of its first years.

import { isInitAccessor } from '../../compiler/init-accessors.ts';
import { isBracketed } from '../../compiler/names/members.ts';
import { hasGeneratedName } from '../../compiler/names/types.ts';
import { REQUIRED } from '../../compiler/required-members.ts';
import { unlessDamaged } from '../../compiler/shapes/words.ts';
import { LanguageVersion } from '../../csharp/language.ts';
import { type Construct, Settings } from '../../csharp/settings.ts';
import { Kind, keyword, name, Syntax } from '../../csharp/syntax.ts';
import { Context } from '../../ir/context.ts';
import { TypeFlags } from '../../metadata/flags.ts';
import { InstructionReader } from '../../metadata/method-body.ts';
import { Opcode, OperandKind } from '../../metadata/opcodes.ts';
import { Known } from '../../symbols/known.ts';
import { Field, type Member, Method } from '../../symbols/members.ts';
import type { Module } from '../../symbols/module.ts';
import { NO_TYPES } from '../../symbols/type.ts';
import type { TypeDef } from '../../symbols/type-def.ts';
import { hasOwnName } from '../declarations/plan.ts';
import type { PathClaims, ProjectFile } from './files.ts';
import { usesWindowsForms } from './frameworks.ts';

const COMPONENT = /^System\.(ComponentModel\.Component$|Windows\.Forms\.)/;
const RESOURCE_MANAGER = /^(System\.ComponentModel\.ComponentResourceManager|System\.Resources\.ResourceManager)$/;
const MAX_BASES = 64;

interface Use {
  readonly member: Member;
  readonly opcode: Opcode;
  /** Whether the two instructions before it load `this` and null. */
  readonly followsNull: boolean;
}

function usesIn(method: Method): Use[] {
  const uses: Use[] = [];
  let previous = [Opcode.Nop, Opcode.Nop];
  for (const il = new InstructionReader(method.readBody().code); il.next(); previous = [previous[1], il.opcode]) {
    if (il.kind !== OperandKind.Field && il.kind !== OperandKind.Method) continue;
    const followsNull = previous[0] === Opcode.Ldarg0 && previous[1] === Opcode.Ldnull;
    uses.push({ member: method.module.member(il.operand, NO_TYPES, NO_TYPES), opcode: il.opcode, followsNull });
  }
  return uses;
}

function isStraight(method: Method): boolean {
  const { code, clauses } = method.readBody();
  for (const il = new InstructionReader(code); il.next(); )
    if (il.kind === OperandKind.Branch || il.kind === OperandKind.ShortBranch || il.opcode === Opcode.Switch) return false;
  return clauses.length === 0;
}

/** Whether it can be used without a lambda, an object initializer or anything else that came later. */
function isPlain(member: Member): boolean {
  if (isBracketed(member.name) || hasGeneratedName(member.declaring)) return false;
  if (!(member instanceof Method)) return true;
  return !isInitAccessor(member) && !(member.isConstructor && member.declaring.hasAttribute(REQUIRED));
}

function isComponent(def: TypeDef): boolean {
  let base = def.baseType?.def;
  for (let left = MAX_BASES; base && left > 0; left--, base = base.baseType?.def) if (COMPONENT.test(base.fullName)) return true;
  return false;
}

/** None where the method was written by hand, in code that the designer could not read. */
function designerMembers(def: TypeDef): Member[] {
  const [initialize, overload] = def.methodsNamed('InitializeComponent');
  if (!initialize?.hasBody || overload || initialize.isStatic || initialize.parameterTypes.length > 0) return [];
  if (def.type.args.length > 0 || def.flags & TypeFlags.LayoutMask || !isComponent(def) || !isStraight(initialize)) return [];
  const uses = usesIn(initialize);
  if (!uses.every(({ member }) => isPlain(member))) return [];

  // An initializer would run at another time if its field were moved.
  const constructed = def.methodsNamed('.ctor').flatMap((method) => (method.hasBody ? usesIn(method) : []));
  const isInitialized = (field: Field): boolean =>
    constructed.some(({ member, opcode, followsNull }) => member === field && opcode !== Opcode.Ldfld && !followsNull);
  const stored = new Set(uses.flatMap(({ member, opcode }) => (opcode === Opcode.Stfld ? member : [])));
  const fields = def.fields.filter(
    (field) => !field.isStatic && (stored.has(field) || field.name === 'components') && hasOwnName(field) && !isInitialized(field),
  );
  const disposesComponents = (method: Method): boolean =>
    method.hasBody &&
    method.parameterTypes[0]?.known === Known.Boolean &&
    method.readBody().clauses.length === 0 &&
    usesIn(method).every(({ member }) => member.name === (member instanceof Field ? 'components' : 'Dispose'));
  return [...fields, ...def.methodsNamed('Dispose').filter(disposesComponents), initialize];
}

/** Each form's file, followed by its designer's. */
export function withDesignerFiles(module: Module, files: readonly ProjectFile[], claims: PathClaims): readonly ProjectFile[] {
  if (!usesWindowsForms(module)) return files;
  return files.flatMap((file): ProjectFile | ProjectFile[] => {
    let tokens: number[] = [];
    const path = file.path.replace(/cs$/, 'Designer.cs');
    const isForm = (): boolean => {
      tokens = designerMembers(file.types[0]).map(({ token }) => token);
      return tokens.length > 0;
    };
    if (file.types.length > 1 || file.path.endsWith('.xaml.cs') || !unlessDamaged(isForm) || !claims.take(path)) return file;
    return [
      { ...file, elsewhere: [...(file.elsewhere ?? []), ...tokens] },
      { path, types: file.types, designed: tokens },
    ];
  });
}

class DesignerSettings extends Settings {
  override raises(construct: Construct): boolean {
    return construct !== 'params' && super.raises(construct);
  }
}

export function designerContext({ system }: Context): Context {
  return new Context(system, new DesignerSettings({ languageVersion: LanguageVersion.CSharp1 }));
}

function descendants(node: Syntax, into: Syntax[] = []): Syntax[] {
  into.push(node);
  for (const kid of node.kids) descendants(kid, into);
  return into;
}

/** The designer knows the variable that holds the form's resources by its name, and starts `components` as null. */
export function inDesignerStyle(declaration: Syntax): Syntax {
  const nodes = descendants(declaration);
  const isManager = ({ kind, kids: [type] }: Syntax): boolean =>
    kind === Kind.LocalDeclaration && RESOURCE_MANAGER.test(((type.kids.at(-1) ?? type).symbol as TypeDef | null)?.fullName ?? '');
  const isFree = !nodes.some(({ kind, text }) => kind === Kind.Name && text === 'resources');
  const variable = isFree && nodes.find(isManager)?.kids[1].kids[0]?.symbol;
  const restyled = (node: Syntax): Syntax => {
    if (variable && node.symbol === variable) return name('resources', variable);
    if (node.kids.length === 0) return node;
    const field = node.kind === Kind.FieldDeclaration ? node.kids[2].symbol : null;
    const isContainer = field instanceof Field && field.name === 'components' && field.type.def?.isValueType === false;
    const kids = isContainer ? [...node.kids.slice(0, -1), keyword('null')] : node.kids.map(restyled);
    return Object.assign(new Syntax(node.kind, node.text, []), node, { kids });
  };
  return restyled(declaration);
}
