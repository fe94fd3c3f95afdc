// Where white space may go between the children of an element. It is layout only where the compiler drops it without a trace.

import type { Item, TypeName } from './tree.ts';
import type { Vocabulary } from './vocabulary.ts';

export enum Spacing {
  Free,
  /** White space between two pieces of content is itself content. */
  Between,
  /** Besides that, each run of it that could have begun the content leaves a `content` item. */
  Recorded,
}

/** What stands before each child, and after the last. Each line break in it is still to be indented. */
interface Layout {
  readonly children: readonly Item[];
  readonly gaps: readonly string[];
}

const spacings = new WeakMap<TypeName, Spacing>();
const COMMENT = '<!-- -->';
/** These take their children, white space included, by themselves and not through a content property. */
const TAKING_CHILDREN = [
  'Controls.TextBlock',
  'Data.XmlNamespaceMappingCollection',
  'Documents.FixedDocument',
  'Documents.FixedDocumentSequence',
  'Documents.FixedPage',
  'Documents.PageContent',
].map((name) => `System.Windows.${name}`);

/** `type` is null inside a property element. Inlines among the children tell as much as a type that could not be found. */
export function spacingOf(vocabulary: Vocabulary, type: TypeName | null, children: readonly Item[]): Spacing {
  const own = type === null ? Spacing.Free : (spacings.get(type) ?? spacingOfType(vocabulary, type));
  if (own !== Spacing.Free) return own;
  for (let i = 0; i < children.length; i++) {
    const child = children[i];
    if (child.kind === 'element' && vocabulary.derivesFrom(child.type, 'System.Windows.Documents.Inline')) return Spacing.Between;
  }
  return Spacing.Free;
}

function spacingOfType(vocabulary: Vocabulary, type: TypeName): Spacing {
  const takesChildren = TAKING_CHILDREN.some((base) => vocabulary.derivesFrom(type, base));
  const spacing = takesChildren ? Spacing.Between : vocabulary.takesWhiteSpace(type) ? Spacing.Recorded : Spacing.Free;
  spacings.set(type, spacing);
  return spacing;
}

function isContent(item: Item | undefined): boolean {
  return item?.kind === 'element' || item?.kind === 'text' || item?.kind === 'xml';
}

export function hasText(items: readonly Item[]): boolean {
  for (let i = 0; i < items.length; i++) if (items[i].kind === 'text') return true;
  return false;
}

/** The compiler trims the white space around it. */
function isLineBreak(item: Item | undefined): boolean {
  return item?.kind === 'element' && item.type.fullName === 'System.Windows.Documents.LineBreak';
}

/** Whether the compiler would collapse or trim some of the text, were it not told to preserve it. */
export function hasFragileSpace(items: readonly Item[]): boolean {
  if (!hasText(items)) return false;
  const content = items.filter(isContent);
  const isTrimmed = (neighbour: Item | undefined): boolean => neighbour === undefined || isLineBreak(neighbour);
  return content.some((item, i) => {
    const text = item.kind === 'text' ? item.text : '';
    return (
      /[\t\r\n]| {2}/.test(text) || (text[0] === ' ' && isTrimmed(content[i - 1])) || (text.endsWith(' ') && isTrimmed(content[i + 1]))
    );
  });
}

/** So many runs of white space, of which only a comment parts one from the next. */
function runs(count: number): string {
  return count > 0 ? `${`\n${COMMENT}`.repeat(count - 1)}\n` : '';
}

export function layOut(items: readonly Item[], spacing: Spacing, isPreserved: boolean): Layout {
  const children: Item[] = [];
  /** How many `content` items came before each child. */
  const marks = [0];
  const spaced = new Set<number>();
  const hasWords = items.some((item) => item.kind === 'text' && (item.text !== ' ' || isPreserved));
  for (const item of items) {
    if (item.kind === 'content') marks[children.length]++;
    else if (item.kind === 'text' && !hasWords) spaced.add(children.length);
    else marks[children.push(item)] = 0;
  }
  const isExact = isPreserved && (spacing !== Spacing.Free || hasWords);
  const staysOnOneLine = hasWords && children.every((child) => isContent(child) && !isLineBreak(child));
  const first = children.findIndex(isContent);
  const gapBefore = (i: number): string => {
    const [previous, next]: (Item | undefined)[] = [children[i - 1], children[i]];
    if (isExact) return '';
    if (isContent(previous) && isContent(next))
      return (spacing === Spacing.Free && !hasWords) || spaced.has(i) || isLineBreak(previous) || isLineBreak(next) ? '\n' : '';
    if (spacing !== Spacing.Recorded) return staysOnOneLine || children.length === 0 ? '' : '\n';
    if (isContent(previous)) return staysOnOneLine || (next === undefined && gapBefore(first) === '') ? '' : '\n';
    // The first text leaves a mark of its own, and so does an element that comes before any text has been passed on.
    const startsWithText = i === first && next.kind === 'text';
    const own = i !== first ? 0 : startsWithText && children[i + 1]?.kind === 'element' ? 2 : 1;
    const gap = runs(marks[i] - own);
    return startsWithText && gap !== '' ? gap + COMMENT : gap;
  };
  return { children, gaps: marks.map((_, i) => gapBefore(i)) };
}
