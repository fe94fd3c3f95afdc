// What is one step away from a type or member: its usages, and a level of its call tree or hierarchy.

import type { Usage } from '../../analysis/answers.ts';
import { authorOf, isWritten } from '../../analysis/authors.ts';
import { type Declared, typeOf } from '../../analysis/describe.ts';
import { accessorsOf, slotsOf } from '../../analysis/member-usages.ts';
import { findUsages } from '../../analysis/usages.ts';
import { sourceName } from '../../compiler/names/types.ts';
import { escapeInvisible } from '../../csharp/print/literals.ts';
import { InstructionReader } from '../../metadata/method-body.ts';
import { OperandKind } from '../../metadata/opcodes.ts';
import { documentationId } from '../../symbols/doc-ids.ts';
import { Method } from '../../symbols/members.ts';
import { NO_TYPES } from '../../symbols/type.ts';
import { TypeDef } from '../../symbols/type-def.ts';
import type { Hit, Hits, Place, Relation } from '../model.ts';
import type { Assembly } from './assembly.ts';
import { Searched, spotOf, symbolHit } from './hits.ts';
import { labelOf } from './labels.ts';
import type { Workspace } from './workspace.ts';

/** An accessor stands for its property or event. */
function asWritten(method: Method): Declared {
  return method.association ?? method;
}

function basesOf(symbol: Declared): Declared[] {
  if (!(symbol instanceof TypeDef)) return [...new Set(accessorsOf(symbol).flatMap(slotsOf).map(asWritten))];
  // Metadata lists the interfaces of an interface again, and those belong to the next level.
  const direct = symbol.interfaces.filter(
    (face) => !symbol.interfaces.some((other) => other !== face && other.allInterfaces.includes(face)),
  );
  return [...new Set([symbol.baseType, ...direct].flatMap((type) => type?.def ?? []))];
}

function methodsWithin(def: TypeDef): Method[] {
  return [...def.methods, ...def.nestedTypes.flatMap(methodsWithin)];
}

/** A member's own methods, and those that hold its lambdas, local functions and state machines. */
export function codeOfMember(symbol: Declared): Method[] {
  const own: readonly Declared[] = symbol instanceof TypeDef ? [] : [symbol, ...accessorsOf(symbol)];
  const isPart = (method: Method): boolean => own.includes(method) || own.some((part) => part === authorOf(method));
  return own.length === 0 ? [] : methodsWithin(typeOf(symbol)).filter((method) => method.hasBody && isPart(method));
}

function calleesOf(symbol: Declared): Declared[] {
  const callees = new Set<Declared>();
  for (const method of codeOfMember(symbol)) {
    for (const il = new InstructionReader(method.readBody().code); il.next(); ) {
      const callee = il.kind === OperandKind.Method ? method.module.member(il.operand, NO_TYPES, NO_TYPES).definition : null;
      if (callee instanceof Method && (callee.isMissing || isWritten(callee))) callees.add(asWritten(callee));
    }
  }
  return [...callees];
}

/** The names by which C# and IL may mention it. */
function wordsFor(symbol: Declared): string[] {
  const isNamedAsType = symbol instanceof TypeDef || (symbol instanceof Method && symbol.isConstructor);
  const name = isNamedAsType ? sourceName(typeOf(symbol)) : (symbol instanceof Method ? asWritten(symbol) : symbol).name;
  return [name, name.replace(/(?<=.)Attribute$/, '')];
}

function searchedFor(workspace: Workspace, home: Assembly): Searched {
  // Another version of its assembly has members of the same names, which are not this one.
  const others = workspace.all.filter(({ file }) => file.identity.name !== home.file.identity.name);
  return new Searched([home, ...others]);
}

export function relatedHits(workspace: Workspace, given: Place, relation: Relation): Hits {
  const place = relation === 'callees' ? workspace.implementationOf(given) : given;
  const home = workspace.peek(place.assembly);
  const symbol = home.symbol(place.token);
  const answer = (hits: Hit[], notes: readonly string[] = []): Hits => ({
    subject: escapeInvisible(labelOf(symbol)),
    hits,
    total: hits.length,
    notes,
  });
  const declarations = (symbols: readonly Declared[], group = ''): Hit[] =>
    symbols.flatMap((other) => {
      const at = workspace.placeOf(other, home);
      return at ? symbolHit(other, at, group) : [];
    });
  if (relation === 'bases' || relation === 'callees') {
    const found = relation === 'bases' ? basesOf(symbol) : calleesOf(symbol);
    const missing = found.filter(({ isMissing }) => isMissing).map((other) => escapeInvisible(labelOf(other)));
    return answer(declarations(found), missing.length > 0 ? [`Declared in no assembly that was found: ${missing.join(', ')}`] : []);
  }

  const searched = searchedFor(workspace, home);
  const modules = searched.assemblies.map(({ module }) => module);
  const { usages, notes } = findUsages(modules, [symbol]);
  const hitAt = (use: Usage, site: Usage['sites'][number] | undefined): Hit =>
    searched.hitOf(use, use.usage, spotOf(site, wordsFor(symbol)));
  if (relation === 'usages')
    return answer(
      usages.flatMap((use) => (use.sites.length > 0 ? use.sites.map((site) => hitAt(use, site)) : hitAt(use, undefined))),
      notes,
    );
  if (relation === 'callers') {
    const callers = usages.filter(({ sites }) => sites.length > 0).map((use) => hitAt(use, use.sites[0]));
    return answer([...callers, ...declarations(basesOf(symbol), 'through')]);
  }
  const id = documentationId(symbol);
  const isHeir = (use: Usage): boolean => {
    if (use.usage !== 'derived' && use.usage !== 'override' && use.usage !== 'implementation') return false;
    const heir = searched.symbolOf(use);
    const bases = basesOf(heir).map((base) => documentationId(base));
    return heir instanceof TypeDef ? bases.includes(id) : use.usage === 'implementation' || bases[0] === id;
  };
  return answer(usages.filter(isHeir).map((use) => searched.hitOf(use, '', {})));
}
