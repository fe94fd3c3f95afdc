// `-m` with a frame as a stack trace prints it, and perhaps an IL offset whose line is to be marked.

import { authorOf } from '../analysis/authors.ts';
import type { Declared } from '../analysis/describe.ts';
import { type PrintedFrame, readFrame } from '../analysis/trace/frames.ts';
import { FrameMethods, runningMethod } from '../analysis/trace/methods.ts';
import { InstructionReader, offsetLabel } from '../metadata/method-body.ts';
import { rowOf } from '../metadata/schema.ts';
import { originalOf } from '../notes/overlay.ts';
import { Method, Property } from '../symbols/members.ts';
import type { Module } from '../symbols/module.ts';
import type { Engine } from './engine.ts';
import { LookupError } from './errors.ts';
import { findMembers } from './lookup.ts';
import { MemberCode } from './member-code.ts';
import type { Task, Work } from './tasks.ts';

const TRAILING_OFFSET = /[\s+:]*\bIL_([\da-f]+):?\s*$/i;

function methodsOfFrame(module: Module, frame: PrintedFrame | null): Method[] {
  // A trace has the names that the input was built with.
  const found = frame ? new FrameMethods([originalOf(module)], [frame]).find(frame) : [];
  return found.map(({ token }) => module.methodDef(rowOf(token)));
}

/** As `findMembers`, and a frame gives the member that its code was written in. */
export function findMembersOrFrame(module: Module, name: string, il: boolean): Declared[] {
  try {
    return findMembers(module, name);
  } catch (error) {
    const frame = error instanceof LookupError ? readFrame(name) : null;
    const methods = methodsOfFrame(module, frame);
    if (frame === null || methods.length === 0) throw error;
    return [...new Set(methods.map((method) => (il ? runningMethod(method, frame.part) : (authorOf(method) ?? method))))];
  }
}

function startsInstruction(method: Method, offset: number): boolean {
  const il = new InstructionReader(method.hasBody ? method.readBody().code : new Uint8Array());
  while (il.next()) if (il.offset >= offset) return il.offset === offset;
  return false;
}

/** Null unless the name has an offset. Throws a `LookupError` if no method of that name has an instruction there. */
export function markedTasks(engine: Engine, name: string, il: boolean): Task[] | null {
  const { main } = engine.system;
  const trailing = TRAILING_OFFSET.exec(name);
  const frame = readFrame(name);
  const offset = trailing ? Number.parseInt(trailing[1], 16) : (frame?.offset ?? -1);
  if (offset < 0) return null;
  let named = methodsOfFrame(main, frame);
  if (named.length === 0) {
    const members = findMembers(main, name.slice(0, trailing?.index));
    named = members
      .flatMap((member) => (member instanceof Property ? [member.getter, member.setter] : member))
      .filter((m) => m instanceof Method);
  }
  const methods = named.map((method) => runningMethod(method, frame?.part)).filter((method) => startsInstruction(method, offset));
  const label = offsetLabel(offset);
  if (methods.length === 0)
    throw new LookupError(`no instruction of '${name.slice(0, trailing?.index).trim()}' starts at ${label}`, false, []);
  return methods.map((method) => {
    const code = il ? null : MemberCode.around(engine, method);
    const of: Work = code?.work ?? { kind: 'il', token: method.token };
    const line =
      code?.lineAt(method, offset) ??
      engine
        .run(of)
        .text.split('\n')
        .findIndex((text) => text.trimStart().startsWith(`${label}:`)) + 1;
    return { work: { kind: 'marked', of, line, remark: label }, path: '', weight: 1 };
  });
}
