// What a class's own declaration means to the XAML compiler.

import { rowOf } from '../metadata/schema.ts';
import { type Method, Property } from '../symbols/members.ts';
import type { TypeDef } from '../symbols/type-def.ts';

const CONTENT_PROPERTY = 'System.Windows.Markup.ContentPropertyAttribute';
const SIGNIFICANT = 'System.Windows.Markup.WhitespaceSignificantCollectionAttribute';
const INLINES = 'System.Windows.Documents.InlineCollection';

/** Its properties and events, and those that its `XProperty` and `XEvent` fields stand for. */
export function declaredNames(def: TypeDef): string[] {
  const identified = def.fields.flatMap(({ name, isStatic }) => (isStatic ? (/^(.+)(?:Property|Event)$/.exec(name)?.[1] ?? []) : []));
  return [...def.properties.map(({ name }) => name), ...def.events.map(({ name }) => name), ...identified];
}

/** The properties that it lets other elements have, through a static `GetX` or `SetX`. */
export function attachedNames(def: TypeDef): string[] {
  const isAccessor = ({ name, isStatic, module, token }: Method): boolean =>
    isStatic && /^[GS]et/.test(name) && module.declaredParameterCount(rowOf(token)) === (name[0] === 'G' ? 1 : 2);
  return [...new Set(def.methods.filter(isAccessor).map(({ name }) => name.slice(3)))];
}

/** Whether white space between its children counts as content. Null if it leaves its content property to its base. */
export function takesWhiteSpace(def: TypeDef): boolean | null {
  const attribute = def.attribute(CONTENT_PROPERTY);
  if (!attribute) return null;
  for (let owner: TypeDef | null | undefined = def; owner; owner = owner.baseType?.def) {
    const property = owner.membersNamed(attribute.firstString ?? '').find((member) => member instanceof Property);
    if (!property) continue;
    for (let type: TypeDef | null | undefined = property.type.def; type; type = type.baseType?.def)
      if (type.fullName === 'System.String' || type.fullName === INLINES || type.hasAttribute(SIGNIFICANT)) return true;
    break;
  }
  return false;
}
