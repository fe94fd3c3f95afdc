// The version of C# to write an assembly in. It is settled before any text is, since binding depends on it and types are written apart.
// The PDB records it. Otherwise it is the target framework's default, raised where the metadata shows a newer construct.

import { FeatureMarks } from '../compiler/feature-marks.ts';
import { profileOf } from '../compiler/profile.ts';
import { BadImageError } from '../metadata/blob.ts';
import type { Module } from '../symbols/module.ts';
import { projectTarget } from '../symbols/target.ts';
import { defaultVersionFor, parseLanguageVersion, LanguageVersion as V } from './language.ts';

/** Has all that IL may need, and builds with the oldest SDK that `verify` takes. */
const GENERAL_VERSION = V.CSharp14;

function inferredVersion(module: Module): V {
  const { language, languageVersion, isForeign } = profileOf(module);
  const isCSharp = language === 'C#' && !isForeign;
  const isPreview = languageVersion === 'preview';
  const recorded = isCSharp && !isPreview ? parseLanguageVersion(languageVersion ?? '') : null;
  if (recorded !== null) return recorded;

  const usual = defaultVersionFor(projectTarget(module));
  if (usual === V.CSharp15) return usual;
  const marks = new FeatureMarks(module);
  const marked: V = marks.newestAbove(usual / 10) * 10;
  if (isCSharp && !isPreview && marked < usual) return usual;

  // Many constructs leave no mark. So another language, or an author who has left the default, gets the newest that the code allows.
  const allowed = isCSharp && !marks.hasRefSafetyRules ? V.CSharp10 : marks.convertsStringsByOperator ? V.CSharp13 : GENERAL_VERSION;
  return Math.max(usual, marked, allowed);
}

export function versionOfInput(module: Module): V {
  try {
    return inferredVersion(module);
  } catch (error) {
    // The damage is reported where it spoils a declaration.
    if (error instanceof BadImageError) return GENERAL_VERSION;
    throw error;
  }
}
