// The text of --dump-pdb.

import { escapeInvisible } from '../csharp/print/literals.ts';
import { type MethodDump, offsetText, type PdbDump, type PointDump, type ScopeDump } from '../library/pdb-dump.ts';

function indented(lines: readonly string[]): string[] {
  return lines.map((line) => `  ${line}`);
}

function section(title: string, lines: readonly string[]): string[] {
  return lines.length === 0 ? [] : [title, ...indented(lines)];
}

function pointLine({ offset, hidden, startLine, startColumn, endLine, endColumn, document }: PointDump): string {
  const place = hidden ? 'hidden' : `(${startLine},${startColumn})-(${endLine},${endColumn})`;
  return `${offsetText(offset)}  ${place}  ${document}`;
}

function scopeLines({ start, end, variables, constants, imports, scopes }: ScopeDump): string[] {
  return [
    `Scope ${start}..${end}`,
    ...indented([
      ...variables.map(({ index, name, debuggerHidden }) => `[${index}] ${name}${debuggerHidden ? ' (hidden)' : ''}`),
      ...constants.map(({ name, type, value }) => `const ${name} : ${type} = ${value}`),
      ...imports.map((text) => `import ${text}`),
      ...scopes.flatMap(scopeLines),
    ]),
  ];
}

function methodLines(method: MethodDump): string[] {
  const { token, fullName, kickoffToken, kickoffMethod, sequencePoints, scope, customDebugInformation } = method;
  return section(`${token} ${fullName}`, [
    ...(kickoffMethod ? [`kickoff: ${kickoffToken} ${kickoffMethod}`] : []),
    ...section('Sequence points:', sequencePoints.map(pointLine)),
    ...(scope ? scopeLines(scope) : []),
    ...customDebugInformation.map(({ description }) => `CDI: ${description}`),
  ]);
}

export function dumpText({ assembly, symbolReader, moduleCustomDebugInformation: records, documents, methods }: PdbDump): string {
  const documentLines = documents.flatMap(({ url, language, hashAlgorithm, hash, embeddedSourceLength: size }) => [
    url,
    `  language=${language} hashAlgorithm=${hashAlgorithm} hash=${hash}${size > 0 ? ` embedded=${size} bytes` : ''}`,
  ]);
  const recordLines = records.flatMap(({ description }) => description.trimEnd().split(/\r?\n/));
  const paragraphs = [
    [`Assembly: ${assembly}`, `Symbols:  ${symbolReader}`],
    section('Module custom debug information', recordLines),
    [`Documents (${documents.length})`, ...indented(documentLines)],
    [`Methods (${methods.length})`, ...indented(methods.flatMap(methodLines))],
  ];
  return paragraphs.flatMap((lines) => (lines.length === 0 ? [] : `${lines.map(escapeInvisible).join('\n')}\n`)).join('\n');
}
