import type { Family } from '../pass.ts';
import { switchTemporary, valueSwitches } from './value-switch.ts';

export const patterns: Family = {
  beforeFolding: [valueSwitches],
  statementRules: [switchTemporary],
};
