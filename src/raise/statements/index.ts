import type { Family } from '../pass.ts';
import { catchVariables } from './catches.ts';

export const statements: Family = { afterRules: [catchVariables] };
