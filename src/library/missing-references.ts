import type { Missing } from '../symbols/type-system.ts';
import { someOf } from './answer-text.ts';

const MAX_TYPES_TOLD = 5;

const SHARED_FRAMEWORKS = [
  {
    title: 'ASP.NET Core',
    pack: 'Microsoft.AspNetCore.App.Ref',
    own: /^Microsoft\.(AspNetCore|JSInterop|Net\.Http\.Headers)\b/,
    brings: /^Microsoft\.Extensions\./,
  },
  {
    title: 'Windows Desktop (WPF and Windows Forms)',
    pack: 'Microsoft.WindowsDesktop.App.Ref',
    own: /^(Presentation(Core|Framework|UI)|ReachFramework|UIAutomation\w+|WindowsFormsIntegration|System\.(Windows\.\w+|Xaml|Printing))\b/,
    brings: /^(System\.Drawing\.Common|Accessibility)$/,
  },
];

export const NOTHING_MISSING: Missing = { missingReferences: [], missingTypes: [] };

/** Gathers what is missing from several reports. */
export class MissingSoFar {
  private readonly references = new Set<string>();
  private readonly types = new Set<string>();

  get all(): Missing {
    return { missingReferences: [...this.references].sort(), missingTypes: [...this.types].sort() };
  }

  /** Gives the part that is new. */
  add({ missingReferences, missingTypes }: Missing): Missing {
    const addNew = (names: readonly string[], seen: Set<string>): string[] => names.filter((name) => !seen.has(name) && seen.add(name));
    return { missingReferences: addNew(missingReferences, this.references), missingTypes: addNew(missingTypes, this.types) };
  }
}

/** Sentences that name the references and types that were not found, and say how to supply them. */
export function adviceOnMissing(
  { missingReferences, missingTypes }: Missing,
  supply = 'give their folder with -r',
  effect = 'the code may be less exact',
): string[] {
  const advice: string[] = [];
  let rest = missingReferences;
  for (const { title, pack, own, brings } of SHARED_FRAMEWORKS) {
    if (!rest.some((name) => own.test(name))) continue;
    const members = rest.filter((name) => own.test(name) || brings.test(name));
    rest = rest.filter((name) => !members.includes(name));
    advice.push(
      `the ${title} framework was not found, so ${effect} ` +
        `(install it, or unzip the assemblies of the NuGet package ${pack} and ${supply}): ${members.join(', ')}`,
    );
  }
  if (rest.length > 0) advice.push(`references not found, so ${effect} (${supply}): ${rest.join(', ')}`);
  if (missingTypes.length > 0) {
    const types = someOf(missingTypes, MAX_TYPES_TOLD);
    advice.push(
      `references lack types that the input uses, so ${effect} (find the versions that it was built with and ${supply}): ${types}`,
    );
  }
  return advice;
}
