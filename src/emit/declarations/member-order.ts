// The compiler numbers fields in source order, and methods too. Auto-properties and field-like events have a row in
// both tables, which ties the two sequences together.

import { isRecordMemberAsCompiled } from '../../compiler/shapes/records.ts';
import { FieldFlags, TypeFlags } from '../../metadata/flags.ts';
import { type Field, type Member, Property } from '../../symbols/members.ts';
import type { TypePlan } from './plan.ts';
import { membersReadBy } from './records.ts';
import { declaredOwnerOf } from './stray-accessors.ts';

/** `initialized` lists the fields with initializers in the order in which those must run. */
export function membersInOrder(plan: TypePlan, initialized: readonly Field[]): Member[] {
  // A mapped field has its value before any initializer runs.
  const mapped = initialized.length > 0 ? plan.def.fields.filter(({ flags }) => flags & FieldFlags.HasRva) : [];
  const fields = fieldsInOrder(plan, mapped.length > 0 ? [...mapped, ...initialized] : initialized);
  const members = new Set<Member>();
  let next = 0;
  // A plain field goes as early as it can.
  const addFields = (through: Field | null): void => {
    for (let isDue = through !== null; next < fields.length; next++) {
      const owner = plan.ownerOf(fields[next]);
      if (owner && !isDue) return;
      members.add(owner ?? fields[next]);
      if (fields[next] === through) isDue = false;
    }
  };
  addFields(null);
  for (const method of plan.def.methods) {
    const owner = declaredOwnerOf(method);
    const field = owner && !members.has(owner) ? plan.fieldOf(owner) : null;
    if (field) addFields(field);
    else members.add(owner ?? method);
  }
  return inPrintedOrder(plan, [...members]);
}

/** A record's `ToString` lists its members as they are declared, so a property without a field goes before the one that it precedes there. */
function inPrintedOrder(plan: TypePlan, members: Member[]): Member[] {
  const [printer] = plan.def.methodsNamed('PrintMembers');
  if (!printer || !isRecordMemberAsCompiled(printer)) return members;
  const printed = membersReadBy(printer).filter((member) => members.includes(member));
  for (let i = printed.length - 2; i >= 0; i--) {
    const member = printed[i];
    const [at, next] = [members.indexOf(member), members.indexOf(printed[i + 1])];
    if (at > next && member instanceof Property && !plan.fieldOf(member)) members.splice(next, 0, ...members.splice(at, 1));
  }
  return members;
}

/** Other compilers do not run initializers in the order of the rows; then the initialized fields trade places. */
function fieldsInOrder({ def }: TypePlan, initialized: readonly Field[]): readonly Field[] {
  if (initialized.length < 2) return def.fields;
  const isInitialized = new Set(initialized);
  const statics = initialized.filter((field) => field.isStatic).reverse();
  const instance = initialized.filter((field) => !field.isStatic).reverse();
  const hasLayout = (def.flags & TypeFlags.SequentialLayout) !== 0;
  return def.fields.map((field) =>
    isInitialized.has(field) && (field.isStatic || !hasLayout) ? ((field.isStatic ? statics : instance).pop() ?? field) : field,
  );
}
