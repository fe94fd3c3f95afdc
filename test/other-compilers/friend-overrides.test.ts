import { dirname } from 'node:path';
import { expect, test } from 'vitest';
import { unlower } from '../support/command.ts';
import { compile } from '../support/compiler.ts';
import { describeWithSdk } from '../support/needs.ts';

const LIBRARY = `[assembly: System.Runtime.CompilerServices.InternalsVisibleTo("Friendly")]
  public class Base { protected internal virtual void Run() {} }`;
const HEIR = 'Public Class Heir\nInherits Base\nProtected Overrides Sub Run()\nEnd Sub\nEnd Class';

describeWithSdk('an override in Visual Basic of a protected internal method', () => {
  test.for([
    ['Friendly', 'protected internal override void Run()'],
    ['Stranger', 'protected override void Run()'],
  ])('has the access that C# asks of %s', async ([name, declaration]) => {
    const library = await compile(LIBRARY, { name: 'Library' });
    const heir = await compile(HEIR, { name, isBasic: true, flags: [`-r:${library}`] });
    expect(unlower([heir, '-r', dirname(library)]).stdout).toContain(declaration);
  });
});
