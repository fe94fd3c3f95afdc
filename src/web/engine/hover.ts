import { parseXml, XmlElement, type XmlNode, XmlText } from '@rgrove/parse-xml';
import type { Declared } from '../../analysis/describe.ts';
import { TypeDef } from '../../symbols/type-def.ts';
import type { Hover } from '../model.ts';
import { iconOf, signatureOf } from './labels.ts';

const HEADINGS: ReadonlyMap<string, string> = new Map([
  ['summary', ''],
  ['typeparam', ''],
  ['param', ''],
  ['returns', 'Returns'],
  ['value', 'Value'],
  ['exception', 'Throws'],
]);

/** The name that an element such as `<see cref="M:A.B.C(int)"/>` stands for. */
function mentionOf({ attributes: { cref, name, langword, href } }: XmlElement): string {
  return cref?.replace(/\(.*|`+\d+/g, '').replace(/^.*[.:]/, '') ?? name ?? langword ?? href ?? '';
}

function proseOf(node: XmlNode): string {
  if (!(node instanceof XmlElement)) return node instanceof XmlText ? node.text : '';
  return node.children.length > 0 ? node.children.map(proseOf).join('') + (node.name === 'para' ? ' ' : '') : mentionOf(node);
}

function docsOf(symbol: Declared): Hover['docs'] {
  const xml = symbol.module.documentation?.linesOf(symbol).join('\n') ?? '';
  try {
    return (parseXml(`<member>${xml}</member>`).root?.children ?? []).flatMap((node) => {
      if (!(node instanceof XmlElement) || !HEADINGS.has(node.name) || node.children.length === 0) return [];
      return [[`${HEADINGS.get(node.name)} ${mentionOf(node)}`.trim(), proseOf(node).replace(/\s+/g, ' ').trim()] as const];
    });
  } catch {
    return [['', xml]];
  }
}

export function hoverOf(symbol: Declared): Hover {
  const { namespace } = symbol instanceof TypeDef ? symbol : symbol.declaring;
  const home = namespace ? `${namespace}, in ${symbol.module.name}` : `in ${symbol.module.name}`;
  return { icon: iconOf(symbol), signature: signatureOf(symbol), home, docs: docsOf(symbol) };
}
