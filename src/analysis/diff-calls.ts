// A method whose C# has changed in one place may also have changed in another, behind text that is the same.

import { BadImageError } from '../metadata/blob.ts';
import { memberRefsNamed } from '../symbols/member-refs.ts';
import { Method } from '../symbols/members.ts';
import type { Module } from '../symbols/module.ts';
import { NO_TYPES } from '../symbols/type.ts';

/** One version of a method. */
export interface MethodVersion {
  readonly module: Module;
  readonly text: string;
  readonly il: string;
}

const CALL = /^(?:call|callvirt) .*?::(\w+)[`(].*/gm;

/** Whether a call that reads the same in both versions goes to another method, or leaves out an argument whose default has changed. */
export function hidesChangedCall(old: MethodVersion, fresh: MethodVersion): boolean {
  const [before, after] = [callsByName(old.il), callsByName(fresh.il)];
  return [...before].some(([name, ours]) => {
    const theirs = after.get(name);
    if (theirs === undefined) return false;
    const [oldLines, newLines] = [linesCalling(old.text, name), linesCalling(fresh.text, name)];
    if (!oldLines.some((line) => newLines.includes(line))) return false;
    const isRebound = oldLines.join() === newLines.join() && ours.length === theirs.length && ours.sort().join() !== theirs.sort().join();
    const defaults = defaultsOf(fresh.module, name);
    return isRebound || [...defaultsOf(old.module, name)].some(([callee, values]) => (defaults.get(callee) ?? values) !== values);
  });
}

function callsByName(il: string): Map<string, string[]> {
  const calls = new Map<string, string[]>();
  for (const [line, name] of il.matchAll(CALL)) {
    const callee = line.slice(line.indexOf(' '));
    if (!calls.get(name)?.push(callee)) calls.set(name, [callee]);
  }
  return calls;
}

function linesCalling(text: string, name: string): string[] {
  const call = new RegExp(`\\b${name}[(<]`);
  return text.split('\n').flatMap((line) => (call.test(line) ? line.trim() : []));
}

/** The default arguments of each method of this name that the module refers to. A default in the module itself is a change of its own. */
function defaultsOf(module: Module, name: string): Map<string, string> {
  const defaults = new Map<string, string>();
  for (const token of memberRefsNamed(module, name)) {
    try {
      const member = module.member(token, NO_TYPES, NO_TYPES);
      if (member instanceof Method && !member.isMissing && member.module !== module)
        defaults.set(`${member}(${member.parameterTypes})`, member.parameters.map(({ constant }) => String(constant)).join());
    } catch (error) {
      if (!(error instanceof BadImageError)) throw error;
    }
  }
  return defaults;
}
