import type { Entity } from './entity.ts';

/** The digits of a `const decimal` or a decimal default, which metadata can hold only as an attribute. */
export function decimalConstantOf(entity: Entity): string | null {
  const args = entity.attribute('System.Runtime.CompilerServices.DecimalConstantAttribute')?.args;
  if (args?.length !== 5) return null;
  const [scale, sign, ...words] = args.map(({ value }) => Number(value));
  const digits = `${words.reduce((sum, word) => (sum << 32n) | BigInt(word >>> 0), 0n)}`.padStart(scale + 1, '0');
  return `${sign ? '-' : ''}${scale === 0 ? digits : `${digits.slice(0, -scale)}.${digits.slice(-scale)}`}`;
}
