// Rebuilds samples/Sample.dll, which is committed so that the project can be tried without .NET.

import { copyFileSync, readFileSync } from 'node:fs';
import { compile } from '../test/support/compiler.ts';
import { SAMPLE } from '../test/support/paths.ts';

copyFileSync(await compile(readFileSync('samples/Sample.cs', 'utf8'), { name: 'Sample' }), SAMPLE);
