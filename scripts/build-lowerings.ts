// npm run lowerings

import { writeFileSync } from 'node:fs';
import { loweringsPage, PAGE } from './lowerings.ts';

writeFileSync(PAGE, await loweringsPage());
