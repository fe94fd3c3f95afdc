// The debug information of one decompiled file, from the origins of its text.

import { print } from '../../csharp/print/index.ts';
import { Kind, type Syntax } from '../../csharp/syntax.ts';
import { rowOf } from '../../metadata/schema.ts';
import { BlobWriter } from '../../metadata/write/blob-writer.ts';
import { type DocumentInfo, type MethodInfo, writeSequencePoints } from '../../metadata/write/debug-info.ts';
import type { Method } from '../../symbols/members.ts';
import { isGeneratedType } from '../authors.ts';
import { type MethodOrigins, methodOrigins } from '../origins/index.ts';
import type { Recorder } from '../origins/recorder.ts';
import { type Printed, SpanTree } from '../origins/spans.ts';
import { machineInfoOf } from './machines.ts';
import { Extents, scopesOf } from './scopes.ts';
import { SequencePoints } from './sequence-points.ts';

function importsIn({ kind, text, kids }: Syntax): string[] {
  if (kind === Kind.File || kind === Kind.Namespace) return kids.flatMap(importsIn);
  const isPlain = kind === Kind.Import && (text === '' || text === 'using') && kids[0].kind !== Kind.Assign;
  return isPlain ? [print(kids[0]).replace(/@|^global::/g, '')] : [];
}

/** An automatic accessor or a constructor with an empty body has one point, on its declaration. Other generated methods have none. */
function bareMethodInfo(
  method: Method,
  { runs: [{ range, span }] }: MethodOrigins,
  points: SequencePoints,
  out: BlobWriter,
): MethodInfo | null {
  const isWritten = method.property !== null ? method.isCompilerGenerated : span.declared === method && method.isConstructor;
  if (!isWritten || isGeneratedType(method.declaring)) return null;
  const sequencePoints = writeSequencePoints(out, rowOf(method.readBody().localsToken), [{ offset: 0, source: points.rangeOf(span) }]);
  return { token: method.token, sequencePoints, scopes: [{ start: 0, end: range.end, variables: [] }], machine: null };
}

function methodInfo(method: Method, origins: MethodOrigins, points: SequencePoints, out: BlobWriter): MethodInfo | null {
  const { claims, runs } = origins;
  if (claims === null) return bareMethodInfo(method, origins, points, out);
  const extents = new Extents(runs, claims.home);
  const machine = machineInfoOf(claims, runs, extents);
  const pauses = machine?.awaits?.flatMap(({ yieldsAt, resumesAt }) => [yieldsAt, resumesAt]) ?? [];
  const sequencePoints = writeSequencePoints(out, rowOf(claims.il.localsToken), points.of(runs, pauses));
  return { token: method.token, sequencePoints, scopes: scopesOf(claims, extents), machine };
}

export function documentInfoOf(file: Syntax, printed: Printed, recorder: Recorder): DocumentInfo {
  const tree = new SpanTree(printed, recorder.wordings, false);
  const points = new SequencePoints(tree);
  const out = new BlobWriter();
  const methods: MethodInfo[] = [];
  methodOrigins(tree, recorder, points.widenToStop).forEach((origins, method) => {
    const info = methodInfo(method, origins, points, out);
    if (info !== null) methods.push(info);
  });
  // A view would take its whole buffer along to another thread.
  return { imports: importsIn(file), methods, sequencePoints: out.bytes.slice() };
}
