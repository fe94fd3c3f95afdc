import { compile } from '../support/compiler.ts';

export const IN_ORDER = /WriteLine\(1\);\s*Console\.WriteLine\(2\);\s*Console\.WriteLine\(3\);/;

/** An assembly whose `Tangle.Run` prints 1 to 4 through a dispatcher. */
export function flattened(name = 'Flattened'): Promise<string> {
  const source = `using System;
    public class Tangle {
      public static void Run() {
        for (int state = 2; ; )
          switch (state) {
            case 0: Console.WriteLine(3); state = 3; break;
            case 1: Console.WriteLine(2); state = 0; break;
            case 2: Console.WriteLine(1); state = 1; break;
            case 3: Console.WriteLine(4); state = 4; break;
            default: return;
          }
      }
    }`;
  return compile(source, { name, optimize: true });
}
