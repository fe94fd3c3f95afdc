// Classes that no assembly declares: anonymous types, the closure, and shapes that a program describes.

import { ANONYMOUS_PREFIX } from '../compiler/names/types.ts';
import { Access, MethodFlags, Semantics } from '../metadata/flags.ts';
import { type Signature, SignatureHeader } from '../metadata/signatures.ts';
import { Known } from '../symbols/known.ts';
import { Field, type Member, Method, Property } from '../symbols/members.ts';
import { NO_TYPES, type Type } from '../symbols/type.ts';
import { TypeDef } from '../symbols/type-def.ts';
import type { TypeSystem } from '../symbols/type-system.ts';

export type SyntheticRole = 'anonymous' | 'closure' | 'shape';

function signatureOf(header: number, returnType: Type, parameterTypes: readonly Type[]): Signature<Type> {
  return { header, genericArity: 0, returnType, parameterTypes, requiredCount: parameterTypes.length, modifiers: [] };
}

/** Give it all its members before it is first bound against. */
export class SyntheticType extends TypeDef {
  readonly role: SyntheticRole;
  private readonly ownFields: Field[] = [];
  private readonly ownMethods: Method[] = [];
  private readonly ownProperties: Property[] = [];

  constructor(system: TypeSystem, role: SyntheticRole, metadataName: string) {
    super(system.main, 0, '', metadataName, null);
    this.role = role;
  }

  override get baseType(): Type {
    return this.module.system.type(Known.Object);
  }

  override get isSealed(): boolean {
    return true;
  }

  override get fields(): readonly Field[] {
    return this.ownFields;
  }

  override get methods(): readonly Method[] {
    return this.ownMethods;
  }

  override get properties(): readonly Property[] {
    return this.ownProperties;
  }

  override membersNamed(name: string): readonly Member[] {
    return [...this.ownProperties, ...this.ownFields, ...this.ownMethods].filter((member) => member.name === name);
  }

  addField(name: string, type: Type): Field {
    const field = new Field(this.module, 0, this.type, name, Access.Public, signatureOf(SignatureHeader.Field, type, NO_TYPES));
    this.ownFields.push(field);
    return field;
  }

  addConstructor(parameterTypes: readonly Type[]): void {
    this.addMethod('.ctor', this.module.system.type(Known.Void), parameterTypes);
  }

  addProperty(name: string, type: Type, isSettable: boolean): void {
    const property = new Property(this, 0, name);
    property.attach(this.addMethod(`get_${name}`, type, NO_TYPES), Semantics.Getter);
    if (isSettable) property.attach(this.addMethod(`set_${name}`, this.module.system.type(Known.Void), [type]), Semantics.Setter);
    this.ownProperties.push(property);
  }

  private addMethod(name: string, returnType: Type, parameterTypes: readonly Type[]): Method {
    const flags = Access.Public | MethodFlags.SpecialName | MethodFlags.HideBySig;
    const method = new Method(this.module, 0, this.type, name, flags, signatureOf(SignatureHeader.HasThis, returnType, parameterTypes));
    this.ownMethods.push(method);
    return method;
  }
}

export function roleOf(type: Type): SyntheticRole | null {
  return type.def instanceof SyntheticType ? type.def.role : null;
}

/** Generic over its properties' types, as the compiler makes it. The number in its name is given only when a tree is printed. */
export function anonymousDefinition(system: TypeSystem, names: readonly string[]): SyntheticType {
  const def = new SyntheticType(system, 'anonymous', `${ANONYMOUS_PREFIX}0${names.length > 0 ? `\`${names.length}` : ''}`);
  def.addConstructor(def.type.args);
  for (const [i, name] of names.entries()) def.addProperty(name, def.type.args[i], false);
  return def;
}
