// The assemblies that the journeys open. Each is compiled once, and kept in the cache.

import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { zipSync } from 'fflate';
import { cachedFolder, compile } from '../../support/compiler.ts';

/** One red pixel. */
const PNG = Buffer.from('iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8DwHwAFBQIAX8jx0gAAAABJRU5ErkJggg==', 'base64');

const ZOO = `
using System;
using System.Linq;
using System.Linq.Expressions;
[assembly: System.Reflection.AssemblyTitle("Menagerie")]
public interface IAnimal { string Speak(int times); }
public class Animal : IAnimal { public virtual string Speak(int times) => "..."; }
public class Dog : Animal { public override string Speak(int times) => new string('w', times); }
public class Puppy : Dog { public override string Speak(int times) => "yip"; }
public class Keeper
{
    static readonly Expression<Func<int, bool>> IsOld = age => age >= 12;
    public Expression<Func<int, bool>> IsNew { get; } = age => age == 0;
    public Expression<Func<int, bool>> IsOdd { get; } = age => (age & 1) != 0;

    [Obsolete("Use the gate")]
    public void Climb() { }

    public void Round(Dog dog) { Feed(dog); }

    public string Feed(Dog dog)
    {
        int portions = Weigh(dog);
        Console.WriteLine(portions);
        portions += Weigh(null);
        return $"fed {portions}";
    }

    public int Count(IQueryable<int> ages)
    {
        var young = ages.Where(age => age < 2);
        var even = ages.Where(age => age % 2 == 0);
        return young.Count() + even.Count() + young.Sum() + even.Sum();
    }

    int Weigh(Dog dog)
    {
        Console.Beep();
        return 7;
    }

    int Weigh(Dog dog, int collar) => collar;
}`;

/** A `.resources` table of strings and streams. */
function resourceTable(entries: Record<string, string | Buffer>): Buffer {
  const int = (value: number) => Buffer.from(Uint32Array.of(value).buffer);
  const sized = (bytes: Buffer) =>
    Buffer.concat([Buffer.of(...(bytes.length < 128 ? [bytes.length] : [bytes.length | 128, bytes.length >> 7])), bytes]);
  const values = Object.values(entries).map((value) =>
    Buffer.concat(typeof value === 'string' ? [Buffer.of(1), sized(Buffer.from(value))] : [Buffer.of(33), int(value.length), value]),
  );
  const names = Buffer.concat(
    Object.keys(entries).flatMap((name, i) => [sized(Buffer.from(name, 'utf16le')), int(Buffer.concat(values.slice(0, i)).length)]),
  );
  const head = Buffer.concat([...[0xbeefcace, 1, 0, 2, values.length, 0].map(int), Buffer.alloc(8 * values.length)]);
  return Buffer.concat([head, int(head.length + 4 + names.length), names, ...values]);
}

export async function zoo(): Promise<string> {
  const table = resourceTable({ Greeting: 'Welcome', Closed: `${'The gate is shut. '.repeat(30)}ZOO4019`, Paw: PNG });
  const folder = await cachedFolder([table], async (own) => {
    writeFileSync(join(own, 'Texts.resources'), table);
    writeFileSync(join(own, 'logo'), PNG);
  });
  return compile(ZOO, {
    name: 'Zoo',
    flags: ['-debug:portable', ...['Texts.resources', 'logo'].map((name) => `-resource:${join(folder, name)}`)],
  });
}

/** Two builds of one assembly. The second takes a method away, and changes the end of a long line. */
export function tills(): Promise<string[]> {
  const source = (rate: number, more: string) =>
    `public class Till { public string Tax() => "${'a long line '.repeat(20)}" + System.Math.Abs(${rate}); ${more} }`;
  return Promise.all([source(19, 'public void Open() { }'), source(21, '')].map((text) => compile(text, { name: 'Tills' })));
}

export function writePackage(path: string, assemblies: Record<string, string>): string {
  const files = Object.entries(assemblies).map(([name, own]) => [`lib/net8.0/${name}`, readFileSync(own)]);
  writeFileSync(path, zipSync({ 'Shop.nuspec': Buffer.from('<package/>'), ...Object.fromEntries(files) }));
  return path;
}
