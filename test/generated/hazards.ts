// Statements on which a careless rewrite changes what a program does.

import type { Expressions, Variable } from './expressions.ts';

/** Makes a loop's block, in which these further variables can be read. */
export type LoopBlock = (added: readonly Variable[]) => string;

/** A loop of some form with a captured variable that its turns share, or that each has for itself. Its lambdas run after the program. */
export function capturingLoop(program: Expressions, loopBlock: LoopBlock): string {
  const { random } = program;
  const [name, other] = [program.freshName(), program.freshName()];
  const keep = `Keep(() => ${name}${random.oneIn(2) ? '++' : ''})`;
  const read = `Keep(() => ${name})`;
  const value = (): string => program.of('int', 1);
  const rest = (): string => (random.oneIn(2) ? '' : loopBlock([{ name, type: 'int', isReadOnly: true }]));
  const isShared = random.oneIn(2);
  const [outer, set] = isShared ? [`int ${name}${random.pick(['', ' = 0'])};`, name] : ['', `int ${name}`];
  const turn = (): string => `${set} = ${value()}; ${keep}; ${rest()}`;
  const loop = random.choose(
    () => `${outer} while (More()) { ${turn()} }`,
    () => `${outer} do { ${turn()} } while (More());`,
    () => `${outer} while (true) { ${set} = ${value()}; ${keep}; if (!More() || ${name} > 99) break; }`,
    () => `${outer} while (true) { ${set} = 3; ${keep}; if (Log(${name}) == 7 || !More()) break; }`,
    () => `${outer} for (int ${other} = 0; ${other} < 3; ${other}++) { ${turn()} }`,
    () => `${outer} int ${other} = 0; while (${other} < 9 && More()) { ${set} = ${other} + 1; ${keep}; ${other} += ${name}; }`,
    () => `for (int ${name} = 0; ${name} < 3 && More(); ${name}++) { ${read}; ${rest()} }`,
    () => `${outer} foreach (int ${other} in ${random.pick(['items', 'new List<int>(items)'])}) { ${set} = ${other}; ${keep}; ${rest()} }`,
    () => `foreach (int ${name} in ${random.pick(['items', 'new List<int>(items)'])}) { ${read}; ${rest()} }`,
    () => `using (var ${other} = Cursor()) { ${outer} while (${other}.MoveNext()) { ${set} = ${other}.Current; ${read}; ${rest()} } }`,
    () =>
      `${outer} var ${other} = items; for (int ${other}i = 0; ${other}i < ${other}.Length; ${other}i++) { ${set} = ${other}[${other}i]; ${read}; }`,
    () => `${outer} while (Next(out ${set})) { ${keep}; ${rest()} }`,
    () => `${outer} while (true) { if (!Next(out ${set})) break; ${keep}; ${rest()} }`,
    () => `${outer} do { ${loopBlock([])} } while (Next(out ${set}) && ${keep});`,
    () => `while (More() && ${program.of('object', 1)} is int ${name}) { ${keep}; ${rest()} }`,
    () => `int ${name}; while (More()) { object ${other} = ${value()}; if (${other} is int) { ${name} = (int)${other}; ${keep}; } }`,
    () => `${outer} ${other}: { ${set} = ${value()}; ${keep}; } if (More()) goto ${other};`,
    () => `${other}: int ${name} = ${value()}; ${keep}; if (More()) goto ${other};`,
    () =>
      `${outer} int ${other} = 0; while (More()) switch (${other}++ % 3) { case 0: { ${set} = ${other}; ${keep}; break; } case 1: continue; default: Log(${other}); break; }`,
    () =>
      `${isShared ? `Node ${name};` : ''} while (More()) using (${isShared ? '' : 'Node '}${name} = new Node { Count = ${value()} }) Keep(() => ${name}.Count++);`,
    () =>
      `${isShared ? `int ${name}, ${other};` : ''} while (More()) { ${isShared ? '' : 'var '}(${name}, ${other}) = new Pair(${value()}, 2); Keep(() => ${name}++ + ${other}); }`,
    () =>
      `${outer} while (More()) { ${set} = ${value()}; int ${other}() => ${name}++; ${random.pick([`Keep(${other})`, `Log(${other}())`])}; }`,
  );
  return `{ ${loop} }`;
}

/** Reaches one variable in two ways at once. Nothing in it awaits or yields, which a reference could not outlast. */
export function aliasing(program: Expressions): string {
  const { random } = program;
  const [name, alias] = [program.freshName(), program.freshName()];
  const value = (): string => program.withoutAwait(() => program.any('int', 1));
  const use = (): string =>
    random.choose(
      () => `Log(Both(out ${name}, out ${name}));`,
      () => `Log(Peek(in ${name}, out ${name}));`,
      () => `Log(Mix(ref ${name}, ${name} = ${value()}, ref ${name}));`,
      () => `Log(Mix(ref ${name}, Both(out ${name}, out _), ref Slot(1)));`,
      () => `Log(Mix(ref ${name}, flag ? ${name} = 5 : ${value()}, ref Slot(2)));`,
      () => `Same(ref ${name}) += Both(out _, out ${name});`,
      () => `{ ref int ${alias} = ref ${random.pick([name, `Same(ref ${name})`])}; ${name} = ${value()}; Log(${alias}++); }`,
      () => `{ var ${alias} = new Span<int>(ref ${name}); Next(out ${name}); Log(${alias}[0]); }`,
      () => `{ ref int ${alias} = ref flag ? ref ${name} : ref Slot(0); Next(out ${name}); Log(${alias}); }`,
      () => `{ Pair ${alias} = new Pair(${name}, 1); Log(${alias}.StepInto(out ${alias}.X)); }`,
      () => `try { Next(out ${name}); Log(${value()} / Log(n)); Next(out ${name}); } catch (ArithmeticException) { Log(${name}); }`,
      () => `Log(${random.pick([`ByIn(in ${name})`, `ByIn(${name})`, `ByRef(ref ${name})`, `ByRef(${name})`, `ByReadOnly(in ${name})`])});`,
    );
  return `{ int ${name} = ${value()}; ${use()} ${random.oneIn(2) ? use() : ''} ${random.oneIn(2) ? `Log(${name});` : ''} }`;
}

export function deconstruction(program: Expressions): string {
  const { random } = program;
  const [a, b, c] = [program.freshName(), program.freshName(), program.freshName()];
  const of = (type: string): string => program.withoutAwait(() => program.of(type, 1));
  const place = (): string => program.withoutAwait(() => program.place('int', 1));
  const leaf = (name: string): string => random.pick([name, `(Node)${name}`]);
  const statements = random.choose(
    () => `var (${a}, ${b}) = ${of('Pair')}; Log(${a} - ${b});`,
    () => `(${place()}, ${place()}) = ${of('Pair')};`,
    () => `(long ${a}, object ${b}) = ${of('Pair')}; Which(${a}); Which(${b});`,
    () => `var (${a}, (${b}, _)) = ${of('Node')}; Log(${a} * ${b});`,
    () => `var (_, ${a}) = Some(${of('Node')}); var (${b}, ${c}) = ${leaf(a)}; Log(${b}); Log(${c});`,
    () => `(${place()}, _) = ${leaf('new Leaf()')};`,
    () =>
      `ref int ${a} = ref ${random.pick([`${of('Node')}.Count`, `${of('Node')}.Point.X`, 'items[n]'])}; (${a}, ${place()}) = Log(${of('Pair')});`,
    () => `ref int ${a} = ref ${random.pick([`${of('Node')}.Count`, 'items[n]'])}; ${a} = Log(${of('int')});`,
    () => `ref Pair ${a} = ref ${of('Node')}.Point; ${a}${random.pick([' = new Pair(Log(n), 2)', '.X = Log(n)'])};`,
    () => `foreach (var (${a}, ${b}) in new[] { ${of('Pair')}, ${of('Pair')} }) Keep(() => ${a} + ${b});`,
  );
  return `{ ${statements} }`;
}
