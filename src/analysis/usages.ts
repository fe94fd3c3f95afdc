import { Field, type Member } from '../symbols/members.ts';
import type { Module } from '../symbols/module.ts';
import { TypeDef } from '../symbols/type-def.ts';
import { USAGE_KINDS, type Usage, type UsagesResult } from './answers.ts';
import { type Declared, describe, displayName } from './describe.ts';
import { accessorsOf, findMemberUsages, slotsOf } from './member-usages.ts';
import { damageNotes } from './scanning.ts';
import { findTypeUsages } from './type-usages.ts';
import { UsageList } from './usage-list.ts';
import { findXamlUsages } from './xaml-usages.ts';

function notesOn(target: Declared): string[] {
  if (target instanceof TypeDef) return [];
  if (target instanceof Field && target.isConst)
    return [
      `${displayName(target)} is a constant, so IL holds its value and not its name; search the code for the name, or search for the value`,
    ];
  const slots = new Set(accessorsOf(target).flatMap((method) => slotsOf(method).map((slot) => displayName(slot.association ?? slot))));
  return slots.size === 0 ? [] : [`${displayName(target)} may also be reached through ${[...slots].join(', ')}`];
}

function usagesIn(module: Module, targets: readonly Declared[]): Usage[] {
  const list = new UsageList(module);
  const members = targets.filter((target): target is Member => !(target instanceof TypeDef));
  if (members.length > 0) findMemberUsages(list, members);
  for (const target of targets) if (target instanceof TypeDef) findTypeUsages(list, target);
  findXamlUsages(list, targets);
  return list.usages.sort((a, b) => (a.name < b.name ? -1 : a.name > b.name ? 1 : 0));
}

/** A target may be declared in one of the modules, or in a reference. */
export function findUsages(modules: readonly Module[], targets: readonly Declared[]): UsagesResult {
  const usages = modules.flatMap((module) => usagesIn(module, targets));
  return {
    targets: targets.map(describe),
    usages: usages.sort((a, b) => USAGE_KINDS.indexOf(a.usage) - USAGE_KINDS.indexOf(b.usage)),
    notes: [...targets.flatMap(notesOn), ...modules.flatMap(damageNotes)],
  };
}
