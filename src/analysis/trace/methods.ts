// Finds the methods that a printed frame means.

import { Col, rowOf, Table } from '../../metadata/schema.ts';
import { guidText } from '../../metadata/tables.ts';
import type { Method } from '../../symbols/members.ts';
import type { Module } from '../../symbols/module.ts';
import { type Type, TypeKind } from '../../symbols/type.ts';
import type { TypeDef } from '../../symbols/type-def.ts';
import { moveNextOf } from '../authors.ts';
import { forEachRow } from '../scanning.ts';
import { type PrintedFrame, typeKey, withoutTypeArguments } from './frames.ts';

export function withoutArities(name: string): string {
  return name.replace(/`+\d+/g, '');
}

/** As in a frame's path. */
export function pathOf(def: TypeDef): string {
  return def.fullName.replaceAll('+', '.');
}

function keyOfType(type: Type): string {
  if (type.isByRef) return keyOfType(type.element);
  if (type.kind === TypeKind.Array) return `${keyOfType(type.element)}[${','.repeat(Math.max(type.rank - 1, 0))}]`;
  return type.isPointer ? `${keyOfType(type.element)}*` : typeKey(type.def?.name ?? type.parameter?.name ?? '');
}

/** How well a method's signature agrees with a frame's, or -1 if it cannot be meant. A crash report has actual types in place of `T`. */
function agreement({ parameterTypes, parameters, typeArguments }: Method, frame: PrintedFrame): number {
  if (frame.parameters === null) return 0;
  if (frame.parameters.length !== parameterTypes.length) return -1;
  let score = frame.arity === typeArguments.length ? 1 : 0;
  for (const [i, { type, name }] of frame.parameters.entries()) {
    if (type === keyOfType(parameterTypes[i])) score += 4;
    else if (!parameterTypes[i].isOpen && parameterTypes[i].args.length === 0 && name !== parameters[i].name) return -1;
    if (name === parameters[i].name) score += 2;
  }
  return score;
}

/** Whether Mono's id of a build, if the frame has one, is the module's. */
export function isSameBuild({ build }: PrintedFrame, { metadata }: Module): boolean {
  return build === '' || guidText(metadata.guid(Col.ModuleMvid, 1)).replaceAll('-', '') === build;
}

/** The method whose IL was running. .NET prints a state machine's frame under the name of the method that starts it, and with that one's token. */
export function runningMethod(method: Method, part = ''): Method {
  const moveNext = moveNextOf(method);
  return moveNext?.declaring.methods.find(({ name }) => withoutTypeArguments(name) === part) ?? moveNext ?? method;
}

export class FrameMethods {
  private readonly types = new Map<string, TypeDef[]>();

  /** Only the types that the frames name are read. */
  constructor(modules: readonly Module[], frames: readonly PrintedFrame[]) {
    const words = new Set(frames.flatMap(({ path }) => withoutArities(path).split('.')));
    for (const module of modules) {
      const md = module.metadata;
      forEachRow(module, Table.TypeDef, (_, token) => {
        const name = md.passingString(Col.TypeDefName, rowOf(token));
        if (words.has(name.includes('`') ? withoutArities(name) : name) || name.includes('.')) this.add(module.typeDef(rowOf(token)));
      });
    }
  }

  /** Those that fit best. There are several where a frame does not tell overloads apart, or two inputs have the type. */
  find(frame: PrintedFrame): Method[] {
    const { path } = frame;
    // A method's own name may hold dots, so each one is tried as the end of the type's.
    for (let dot = path.lastIndexOf('.'); dot > 0; dot = path.lastIndexOf('.', dot - 1)) {
      const [type, name] = [path.slice(0, dot), withoutArities(path.slice(dot + 1))];
      const types = this.types.get(withoutArities(type)) ?? [];
      const exact = types.filter((def) => pathOf(def) === type);
      const named = (exact.length > 0 ? exact : types).flatMap(({ methods }) =>
        methods.filter((method) => method.name === name || withoutTypeArguments(method.name) === name),
      );
      const scores = named.map((method) => {
        const score = agreement(method, frame);
        const isIdentified = method.token === frame.token || (frame.build !== '' && isSameBuild(frame, method.module));
        return score >= 0 && isIdentified ? score + 1000 : score;
      });
      const best = scores.reduce((a, b) => Math.max(a, b), 0);
      const found = named.filter((_, i) => scores[i] === best);
      if (found.length > 0) return found;
    }
    return [];
  }

  private add(def: TypeDef): void {
    // Older versions of Unity print a state machine without the types around it.
    const keys = [pathOf(def), ...(def.declaring !== null && /^<\w/.test(def.name) ? [def.name] : [])];
    for (const key of keys.map(withoutArities)) if (!this.types.get(key)?.push(def)) this.types.set(key, [def]);
  }
}
