import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { LambdaParser } from '../../../src/node/lambda.ts';
import { compile, run } from '../../support/compiler.ts';
import { describeWithSdk } from '../../support/needs.ts';
import { delegateOf, programOf, readCases } from './cases.ts';

const cases = readCases();
const printed = readFileSync('test/lambda/run/printed.txt', 'utf8').trimEnd();
const blocks = `${printed.replaceAll('\r', '')}\n`.split(/^(?! {2}[=!] ?).+\n/m).slice(1);
const parser = new LambdaParser();

test.each(cases.map((one, i) => [`(${one.parameters}) => ${one.body}`, one, blocks[i]]))('%s', (text, one, expected) => {
  const lambda = parser.parse(delegateOf(one), text);
  const outcomes = one.calls.map((call) => parser.call(lambda, call));
  expect(outcomes.map((outcome) => ('result' in outcome ? `  = ${outcome.result}\n` : `  ! ${outcome.throws}\n`)).join('')).toBe(expected);
});

describeWithSdk('the real runtime', () => {
  // After adding cases, run this test with --update.
  test('prints what is recorded', async () => {
    const output = await run(await compile(programOf(cases), { flags: ['-t:exe'] }));
    await expect(output.replaceAll('\r', '')).toMatchFileSnapshot('printed.txt');
  });
});
