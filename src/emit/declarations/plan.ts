import { backingFieldName, capturedParameterName, isBracketed, storedName } from '../../compiler/names/members.ts';
import { LanguageVersion } from '../../csharp/language.ts';
import type { Settings } from '../../csharp/settings.ts';
import type { Context } from '../../ir/context.ts';
import { BadImageError } from '../../metadata/blob.ts';
import { Event, type Field, type Method, Property } from '../../symbols/members.ts';
import type { TypeDef } from '../../symbols/type-def.ts';
import { fieldOfEvent, isAutomaticAccessor } from './accessor-shapes.ts';
import { distinctName, isReservedIn } from './renames.ts';

export const FIXED_BUFFER = 'System.Runtime.CompilerServices.FixedBufferAttribute';

/** Whether a field keeps its name whatever else is folded or renamed. */
export function hasOwnName({ name, declaring }: Field): boolean {
  return !isBracketed(name) && name !== 'Main' && declaring.membersNamed(name).length === 1 && !isReservedIn(declaring, name);
}

/**
 * Which of a type's fields vanish into another declaration. Folds are optimistic: when the text turns out to need
 * a folded field where C# cannot name it, the field is unfolded and the type is emitted again.
 */
export class TypePlan {
  readonly def: TypeDef;
  /** The member whose code is being emitted; for initializers, the constructor that holds them. */
  currentMethod: Method | null = null;
  /** Set by `unfold`: what was emitted so far is out of date. */
  isStale = false;
  private readonly settings: Settings;
  private readonly owners = new Map<Field, Property | Event>();
  private readonly fields = new Map<Property | Event, Field>();
  private readonly automatic = new Set<Method>();
  private readonly unfolded = new Set<Field>();
  private renamed: Map<Field, string> | null = null;

  constructor(def: TypeDef, settings: Settings) {
    this.def = def;
    this.settings = settings;
    if (def.fields.length === 0) return;
    if (settings.raises('auto-properties') && def.fields.some(({ name }) => isBracketed(name)))
      for (const property of def.properties) this.fold(property);
    if (settings.raises('events')) for (const event of def.events) this.fold(event);
  }

  /** The auto-property or field-like event that declares a field. */
  ownerOf(field: Field): Property | Event | null {
    return this.owners.get(field) ?? null;
  }

  fieldOf(member: Property | Event): Field | null {
    return this.fields.get(member) ?? null;
  }

  /** Whether the accessor is written `get;` or `set;`. */
  isAutomatic(accessor: Method): boolean {
    return this.automatic.has(accessor);
  }

  /** The name of the primary constructor's parameter that a field `<name>P` captures. */
  capturedParameter(field: Field): string | null {
    const name = capturedParameterName(field.name);
    return name !== null && !this.unfolded.has(field) && this.settings.raises('primary-constructors') ? name : null;
  }

  isFixedBuffer(field: Field): boolean {
    return field.hasAttribute(FIXED_BUFFER) && !this.unfolded.has(field);
  }

  /** Makes a field a declaration of its own. */
  unfold(field: Field): void {
    if (this.unfolded.has(field)) return;
    this.unfolded.add(field);
    this.isStale = true;
    this.renamed = null;
    const owner = this.owners.get(field);
    this.owners.delete(field);
    if (owner) this.fields.delete(owner);
    if (owner instanceof Property) for (const accessor of [owner.getter, owner.setter]) if (accessor) this.automatic.delete(accessor);
  }

  /** Metadata lets a field share its name with another member or with its type; C# does not. `<Size>k__BackingField` gives `_size`. */
  fieldName(field: Field): string {
    if (hasOwnName(field)) return field.name;
    this.renamed ??= this.renameClashingFields();
    return this.renamed.get(field) ?? field.name;
  }

  private fold(member: Property | Event): void {
    try {
      const field = member instanceof Event ? fieldOfEvent(member) : this.backingField(member);
      if (!field || this.owners.has(field)) return;
      this.owners.set(field, member);
      this.fields.set(member, field);
    } catch (error) {
      // The damage is reported when the accessors are decompiled.
      if (!(error instanceof BadImageError)) throw error;
    }
  }

  private backingField(property: Property): Field | null {
    const field = this.def.fieldNamed(backingFieldName(property.name));
    const { getter, setter } = property;
    if (!field || field.type !== property.type || field.isStatic !== property.isStatic || property.parameterTypes.length > 0) return null;
    const accessors = [getter, setter].filter((accessor) => accessor !== null);
    const automatic = accessors.filter((accessor) => isAutomaticAccessor(accessor, field));
    const { version } = this.settings;
    const usesFieldKeyword = automatic.length < accessors.length || !getter;
    if (usesFieldKeyword ? version < LanguageVersion.CSharp14 : !setter && version < LanguageVersion.CSharp6) return null;
    // In a struct, `get;` is readonly and `get => field;` is not.
    const isSpelledOut = usesFieldKeyword && this.def.isValueType && !property.isStatic && getter?.isReadOnly === false;
    if (getter) for (const accessor of automatic) if (accessor !== getter || !isSpelledOut) this.automatic.add(accessor);
    return field;
  }

  private renameClashingFields(): Map<Field, string> {
    const { def } = this;
    const renamed = new Map<Field, string>();
    if (def.isEnum || this.settings.isLoweredView) return renamed;
    const taken = new Set<string>();
    const others: (readonly (Method | Property | Event | TypeDef)[])[] = [def.methods, def.properties, def.events, def.nestedTypes];
    for (const members of others) for (const member of members) taken.add(distinctName(member));
    for (const field of def.fields) {
      if (this.owners.has(field)) continue;
      const stored = storedName(field.name);
      const stem = stored ? `_${stored[0].toLowerCase()}${stored.slice(1)}` : field.name;
      let name = stem;
      for (let n = 1; taken.has(name) || isReservedIn(def, name) || (name !== field.name && def.fieldNamed(name)); n++)
        name = `${stem}_${n}`;
      taken.add(name);
      if (name !== field.name) renamed.set(field, name);
    }
    return renamed;
  }
}

const plans = new WeakMap<Context, Map<TypeDef, TypePlan>>();

export function planOf(context: Context, def: TypeDef): TypePlan {
  return plans.get(context)?.get(def) ?? addPlan(context, def);
}

function addPlan(context: Context, def: TypeDef): TypePlan {
  const plan = new TypePlan(def, context.settings);
  plans.set(context, (plans.get(context) ?? new Map()).set(def, plan));
  return plan;
}
