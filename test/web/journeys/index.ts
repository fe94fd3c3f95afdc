// What users do with the page, written once for both browsers. Each journey passes many checks on few page loads.

import { nothingIsLost, packagesAreComparedWhole, projectHoldsItsReferences, servedFiles } from './files.ts';
import { notesLast } from './notes.ts';
import { playground } from './playground.ts';
import { hitsLand, movingAbout, picturesLead, tabsAndTrees } from './reading.ts';
import { pastedTrace } from './trace.ts';

/** Those that are `isMain` run in Firefox too. */
export const JOURNEYS = [
  { name: 'bad files, late symbols, rebuilds, failed loads and full storage lose nothing', run: nothingIsLost, isMain: true },
  { name: 'two packages are compared whole, with what breaks marked, counted and filtered', run: packagesAreComparedWhole, isMain: true },
  { name: 'a saved project holds the reference that it needs', run: projectHoldsItsReferences, isMain: false },
  { name: 'the keyboard, double clicks, Back, reload and a narrow window keep the place', run: movingAbout, isMain: true },
  { name: 'a hit lands on its line in resources, attributes and each view, and the dialect can be chosen', run: hitsLand, isMain: false },
  { name: 'events, properties and the parts of a tree light their IL, and the picture follows the caret', run: picturesLead, isMain: true },
  { name: 'tabs, call trees and hierarchies', run: tabsAndTrees, isMain: false },
  { name: 'a served file that is rebuilt, a followed assembly, and a server that stops', run: servedFiles, isMain: false },
  { name: 'renames and comments are undone, saved, shared, and found again after a restart', run: notesLast, isMain: false },
  { name: 'a pasted stack trace leads to the code of its frames', run: pastedTrace, isMain: false },
  { name: 'the playground takes variables, marks errors, and shows a tree while a call runs', run: playground, isMain: true },
];
