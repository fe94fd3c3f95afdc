// The debug information of one decompiled file, from the origins of its text.

import { print } from '../../csharp/print/index.ts';
import { Kind, type Syntax } from '../../csharp/syntax.ts';
import { rowOf } from '../../metadata/schema.ts';
import { type DocumentInfo, type MethodInfo, sequencePointBlob } from '../../metadata/write/debug-info.ts';
import type { Method } from '../../symbols/members.ts';
import { isGeneratedType } from '../authors.ts';
import type { MethodOrigins, Origins } from '../origins/index.ts';
import { Lines } from '../origins/lines.ts';
import { machineInfoOf } from './machines.ts';
import { Extents, scopesOf } from './scopes.ts';
import { SequencePoints } from './sequence-points.ts';

function importsIn({ kind, text, kids }: Syntax): string[] {
  if (kind === Kind.File || kind === Kind.Namespace) return kids.flatMap(importsIn);
  const isPlain = kind === Kind.Import && (text === '' || text === 'using') && kids[0].kind !== Kind.Assign;
  return isPlain ? [print(kids[0]).replace(/@|^global::/g, '')] : [];
}

/** An automatic accessor or a constructor with an empty body has one point, on its declaration. Other generated methods have none. */
function bareMethodInfo(method: Method, { runs: [{ range, span }] }: MethodOrigins, points: SequencePoints): MethodInfo | null {
  const isWritten = method.property !== null ? method.isCompilerGenerated : span.declared === method && method.isConstructor;
  if (!isWritten || isGeneratedType(method.declaring)) return null;
  const sequencePoints = sequencePointBlob(rowOf(method.readBody().localsToken), [{ offset: 0, source: points.rangeOf(span) }]);
  return { token: method.token, sequencePoints, scopes: [{ start: 0, end: range.end, variables: [] }], machine: null };
}

function methodInfo(method: Method, origins: MethodOrigins, points: SequencePoints): MethodInfo | null {
  const { claims, runs } = origins;
  if (claims === null) return bareMethodInfo(method, origins, points);
  const extents = new Extents(runs, claims.home);
  const machine = machineInfoOf(claims, runs, extents);
  const pauses = machine?.awaits?.flatMap(({ yieldsAt, resumesAt }) => [yieldsAt, resumesAt]) ?? [];
  const sequencePoints = sequencePointBlob(rowOf(method.readBody().localsToken), points.of(runs, pauses));
  return { token: method.token, sequencePoints, scopes: scopesOf(claims, extents), machine };
}

export function documentInfoOf(file: Syntax, text: string, { methods }: Origins): DocumentInfo {
  const points = new SequencePoints(text, new Lines(text));
  return { imports: importsIn(file), methods: [...methods].flatMap(([method, origins]) => methodInfo(method, origins, points) ?? []) };
}
