import { BadImageError } from '../metadata/blob.ts';
import type { Module } from './module.ts';
import type { Type } from './type.ts';
import type { TypeDef } from './type-def.ts';

const MAX_DEPTH = 64;

/** Resolves a type name in reflection's syntax, as attributes hold them: ``Ns.Outer`1+Inner[[Arg, Assembly]][], Assembly``. */
export function parseTypeName(module: Module, text: string): Type {
  let at = 0;
  const accept = (char: string): boolean => {
    if (text[at] !== char) return false;
    do at++;
    while (text[at] === ' ');
    return true;
  };
  const readUntil = (stops: string): string => {
    let word = '';
    for (; at < text.length && !stops.includes(text[at]); at++) word += text[at] === '\\' ? text[++at] : text[at];
    return word;
  };

  const readType = (isQualified: boolean, depth: number): Type => {
    if (depth > MAX_DEPTH) throw new BadImageError('a type name is nested too deeply');
    const path: string[] = [];
    do path.push(readUntil('+,[]*&'));
    while (accept('+'));
    const args: Type[] = [];
    if (text[at] === '[' && !',]*'.includes(text[at + 1]) && accept('[')) {
      do {
        const isBracketed = accept('[');
        args.push(readType(isBracketed, depth + 1));
        if (isBracketed) accept(']');
      } while (accept(','));
      accept(']');
    }
    const suffixes = /^(?:\*|&|\[[,*]*\])*/.exec(text.slice(at))?.[0] ?? '';
    at += suffixes.length;
    const assembly = isQualified && accept(',') ? readUntil(']').split(',')[0].trim() : null;
    const def = findByPath(module, module.file.renaming?.typePath(path, assembly) ?? path, assembly);
    let type = args.length > 0 ? def.instantiate(args) : def.type;
    for (const [suffix] of suffixes.matchAll(/\*|&|\[.*?\]/g)) {
      type =
        suffix === '*' ? type.pointerTo() : suffix === '&' ? type.byRef() : type.arrayOf(suffix === '[]' ? 0 : suffix.split(',').length);
    }
    return type;
  };
  return readType(true, 0);
}

export function findByPath(module: Module, [outer, ...nested]: string[], assembly: string | null): TypeDef {
  const { system } = module;
  const dot = outer.lastIndexOf('.');
  const namespace = outer.slice(0, Math.max(dot, 0));
  const name = outer.slice(dot + 1);
  const row = module.file.references().findIndex((reference) => reference.name === assembly) + 1;
  const found = (row > 0 ? module.reference(row) : module)?.findType(namespace, name) ?? system.findType(namespace, name);
  let def = found ? system.canonical(found) : system.missingType(namespace, name, null);
  for (const inner of nested) def = def.nestedTypes.find((type) => type.metadataName === inner) ?? system.missingType('', inner, def);
  return def;
}
