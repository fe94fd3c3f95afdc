import type { Declared } from '../../analysis/describe.ts';
import { ASSEMBLY_TOKEN, COLOURS, type Colour, type Extent, type Language, type Links, type Sheet, type Target } from '../model.ts';
import type { Assembly } from './assembly.ts';
import type { Workspace } from './workspace.ts';

const NONE = new Int32Array();
const NO_LINKS: Links = { units: NONE, heads: NONE, wholes: NONE, keys: new Float64Array(), owners: NONE };

/** Gathers the parts of a sheet. Colours and names are each added in the order of the text. */
export class SheetBuilder {
  readonly workspace: Workspace;
  readonly assembly: Assembly;
  readonly token: number;
  readonly targets: Target[] = [];
  readonly extents: Extent[] = [];
  readonly notes: string[] = [];
  links = NO_LINKS;
  private readonly colours: number[] = [];
  private readonly names: number[] = [];
  private readonly indexes = new Map<unknown, number>();

  constructor(workspace: Workspace, assembly: Assembly, token: number) {
    this.workspace = workspace;
    this.assembly = assembly;
    this.token = token;
  }

  get isAssembly(): boolean {
    return this.token === ASSEMBLY_TOKEN;
  }

  colour(start: number, end: number, colour: Colour): void {
    if (start < end) this.colours.push(start, end, COLOURS.indexOf(colour));
  }

  symbolTarget(symbol: Declared): number {
    const summary = symbol.isMissing ? `${symbol.name} is declared in no assembly that was found` : '';
    return (
      this.indexes.get(symbol) ?? this.addTarget(symbol, { place: this.workspace.placeOf(symbol, this.assembly), declaredAt: -1, summary })
    );
  }

  /** For what only this text declares; `identity` tells one from another. */
  localTarget(identity: unknown, summary: string): number {
    return this.indexes.get(identity) ?? this.addTarget(identity, { place: null, declaredAt: -1, summary });
  }

  knows(identity: unknown): boolean {
    return this.indexes.has(identity);
  }

  name(start: number, end: number, target: number, isDeclaration: boolean): void {
    if (start < end) this.names.push(start, end, target);
    if (isDeclaration && this.targets[target].declaredAt < 0) this.targets[target].declaredAt = start;
  }

  finish(language: Language, text: string): Sheet {
    const { targets, links, notes, token } = this;
    const [colours, names] = [Int32Array.from(this.colours), Int32Array.from(this.names)];
    const extents = this.extents.sort((a, b) => a.start - b.start || b.end - a.end);
    return { place: { assembly: this.assembly.id, token }, language, text, colours, names, targets, extents, links, notes };
  }

  private addTarget(identity: unknown, target: Target): number {
    this.indexes.set(identity, this.targets.length);
    return this.targets.push(target) - 1;
  }
}
