// Methods as long as generated code gets, by scale.

function giant(count: number, head: string, line: (i: number) => string, tail: string): (scale: number) => string {
  return (scale) => {
    const lines = Array.from({ length: count * scale }, (_, i) => line(i + 1));
    return `using System; using System.Threading.Tasks; public static class Giant { public static ${head}\n${lines.join('\n')}\n${tail} }`;
  };
}

export const GIANTS = {
  locals: giant(2000, 'int M(int n) {', (i) => `int v${i} = Math.Abs(n + ${i}); if (v${i} > n) n += v${i} * v${i};`, 'return n; }'),
  switch: giant(500, 'int M(string s) { switch (s) {', (i) => `case "key${i}": return ${i};`, '} return 0; }'),
  awaits: giant(
    100,
    'async Task<int> M(int n, Func<int, Task<int>> next) {',
    (i) => `try { n += await next(${i}); } catch (FormatException) { n--; }`,
    'return n; }',
  ),
};
