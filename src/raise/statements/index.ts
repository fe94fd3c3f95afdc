import type { Family } from '../pass.ts';
import { catchClauses, filterTypes } from './catches.ts';
import { foreachEnumerator } from './foreach-enumerator.ts';
import { foreachIndexed } from './foreach-indexed.ts';
import { lockStatement } from './lock.ts';
import { usingForms, usingStatement } from './using.ts';

export const statements: Family = {
  beforeFolding: [filterTypes],
  statementRules: [foreachEnumerator, foreachIndexed, lockStatement, usingStatement],
  afterRules: [catchClauses, usingForms],
};
