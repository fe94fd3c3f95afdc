// The XML files that builds and applications keep: solutions and configuration.

import { parseXml, type XmlElement } from '@rgrove/parse-xml';

export type { XmlElement };

/** Throws an error that tells the line if the text is not XML. */
export function xmlRoot(text: string): XmlElement | null {
  return parseXml(text).root;
}

/** The elements of this name at any depth, whatever their prefix. */
export function elementsNamed(parent: XmlElement | null, name: string): XmlElement[] {
  const children = parent?.children.filter((child): child is XmlElement => child.type === 'element') ?? [];
  return children.flatMap((child) => (child.name.replace(/^.*:/, '') === name ? [child] : elementsNamed(child, name)));
}
