import type { Visitor } from '../visitor.ts';
import { hosted } from './steps.ts';

export async function playground(user: Visitor) {
  const field = (label: string) => `.cm-content[aria-label="${label}"]`;
  await hosted(user, '#page=playground');
  await user.sees('output').toBe('True');
  await user.fill(field('Lambda'), '(x, y) => x + limit > y');
  await user.sees('.mistake').toBe('limit');
  await user.fill(field('Outside variables'), 'int limit = nothing');
  await user.sees(`${field('Outside variables')} .mistake`).toBe('nothing');
  await user.fill(field('Outside variables'), 'int limit = 2');
  await user.sees('output').toBe('False');
  await user.sees('.mistake').toBe('');

  await user.fill(
    field('Lambda'),
    '(x, y) => Enumerable.Range(0, int.MaxValue).Any(a => Enumerable.Range(0, int.MaxValue).Any(b => b < 0))',
  );
  await user.sees('.node .title').toContain('LessThan');
  await user.sees('output').toBe('Running…');
  await user.fill(field('Delegate type'), 'Func<int, int, object>');
  await user.fill(field('Lambda'), '(x, y) => new object[] { new[] { x, y }, null, "", new { x } }');
  await user.sees('output').toBe('[[3, 7], null, "", { x = 3 }]');
}
