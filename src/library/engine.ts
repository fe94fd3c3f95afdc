import { symbolAt } from '../analysis/describe.ts';
import { excerptsOf } from '../analysis/excerpts.ts';
import type { FlatCode } from '../analysis/origins/recorder.ts';
import { simplifiers } from '../compiler/shapes/words.ts';
import { versionOfInput } from '../csharp/input-version.ts';
import { print } from '../csharp/print/index.ts';
import { escapeInvisible } from '../csharp/print/literals.ts';
import { Settings } from '../csharp/settings.ts';
import { expectingBodies } from '../emit/declarations/bodies.ts';
import { emitAssemblyHeader, emitDesignerPart, emitHelpers, emitMember, emitTypes, type Unit } from '../emit/units.ts';
import { Listing } from '../il/listing.ts';
import { Context } from '../ir/context.ts';
import type { AssemblyFile } from '../metadata/assembly-file.ts';
import { BadImageError } from '../metadata/blob.ts';
import { rowOf } from '../metadata/schema.ts';
import { namedSystem } from '../notes/overlay.ts';
import { simplifiedWords } from '../raise/simplify/words.ts';
import { TypeDef } from '../symbols/type-def.ts';
import type { ReferenceResolver, TypeSystem } from '../symbols/type-system.ts';
import { reasonOf } from './errors.ts';
import { type Palette, paintCSharp, paintIl } from './highlight.ts';
import { MissingSoFar, NOTHING_MISSING } from './missing-references.ts';
import { textWithDebugInfo } from './origins.ts';
import type { EngineStyle } from './style.ts';
import { type Piece, type Work, wholeTypesOf } from './tasks.ts';

const NOTHING: readonly never[] = [];
const EMPTY: Piece = { text: '', failures: NOTHING, helpers: NOTHING, imports: NOTHING, missing: NOTHING_MISSING };

function withRemark(piece: Piece, line: number, remark: string, palette: Palette | null): Piece {
  const [before, after] = palette?.comment ?? ['', ''];
  const lines = piece.text.split('\n').map((text, i) => (i + 1 === line ? `${text} ${before}// <-- ${remark}${after}` : text));
  return { ...piece, text: lines.join('\n') };
}

/** Does the work on one assembly, on one thread. What it gives for a piece of work does not depend on what it did before. */
export class Engine {
  system: TypeSystem;
  /** It may be replaced until `context` is first asked for. */
  style: EngineStyle;
  private readonly resolver: ReferenceResolver;
  private cachedContext: Context | null = null;
  private listing: Listing | null = null;
  private missingSoFar = new MissingSoFar();
  /** Set while several works run together. */
  private sharedFlatCode: FlatCode | undefined;

  constructor(file: AssemblyFile, resolver: ReferenceResolver, style: EngineStyle) {
    this.system = namedSystem(file, resolver, style.naming);
    this.style = style;
    this.resolver = resolver;
  }

  /** Forgets all that it has worked out, after work was cut off midway. */
  restart(): void {
    this.system = namedSystem(this.system.main.file, this.resolver, this.style.naming);
    this.cachedContext = null;
    this.listing = null;
    this.sharedFlatCode = undefined;
    this.missingSoFar = new MissingSoFar();
  }

  get context(): Context {
    const { system, style } = this;
    if (this.cachedContext !== null) return this.cachedContext;
    const context = new Context(system, new Settings({ ...style, languageVersion: style.languageVersion ?? versionOfInput(system.main) }));
    if (style.simplify) simplifiers.set(system.main, (method) => simplifiedWords(method, context));
    this.cachedContext = context;
    return context;
  }

  /** Never throws: whatever goes wrong spoils this piece alone. */
  run(work: Work, palette: Palette | null = null): Piece {
    try {
      if (work.kind === 'lines' || work.kind === 'declaration')
        return { ...EMPTY, ...excerptsOf(this.context, work), missing: this.missingSoFar.add(this.system.missing) };
      if (work.kind === 'marked') return withRemark(this.run(work.of, palette), work.line, work.remark, palette);
      if (work.kind === 'debug') return this.withDebugInfo(work.of);
      return work.kind === 'il' || work.kind === 'il-header' ? this.list(work, palette) : this.render(this.emit(work), palette);
    } catch (error) {
      return this.failed(work, reasonOf(error));
    }
  }

  /** Gives what `run` would for each. It is quicker for small types, whose methods are then raised in shared batches. */
  runTogether(works: readonly Work[], palette: Palette | null = null): Piece[] {
    const runEach = (): Piece[] => works.map((work) => this.run(work, palette));
    if (works.length === 1) return runEach();
    this.sharedFlatCode = new Map();
    try {
      const defs = works.flatMap(wholeTypesOf).map((token) => this.system.main.typeDef(rowOf(token)));
      return expectingBodies(this.context, defs, runEach);
    } catch {
      return runEach();
    } finally {
      this.sharedFlatCode = undefined;
    }
  }

  /** What stands in the output for work that was lost as a whole. */
  failed(work: Work, reason: string): Piece {
    if ('of' in work) return this.failed(work.of, reason);
    const tokens = 'tokens' in work ? work.tokens : ['token' in work ? work.token : 0];
    const failures = tokens.map((token) => ({ member: this.nameOf(token), token, reason }));
    const text = failures.map(({ member }) => `// ${escapeInvisible(`${member} could not be decompiled: ${reason}`)}\n`).join('');
    return { ...EMPTY, text, failures };
  }

  private nameOf(token: number): string {
    try {
      const symbol = symbolAt(this.system.main, token);
      if (symbol === null) return this.system.main.name;
      return symbol instanceof TypeDef ? symbol.fullName : `${symbol.declaring.fullName}.${symbol.name}`;
    } catch {
      return `0x${token.toString(16)}`;
    }
  }

  /** The syntax behind a piece of C#. */
  emit(work: Work): Unit | null {
    const { context, system } = this;
    context.hasSeenDispatcher = false;
    switch (work.kind) {
      case 'header':
        return emitAssemblyHeader(context, work.layout, [...work.imports]);
      case 'helpers':
        return emitHelpers(context, [...work.tokens], work.layout);
      case 'types': {
        const defs = work.tokens.map((token) => system.main.typeDef(rowOf(token)));
        return work.part?.designed
          ? emitDesignerPart(context, defs[0], work.part.designed)
          : emitTypes(context, defs, work.layout, work.part);
      }
      case 'member': {
        const member = symbolAt(system.main, work.token);
        if (member === null || member instanceof TypeDef) throw new BadImageError('the token is not a member');
        return emitMember(context, member);
      }
      default:
        return null;
    }
  }

  private render(unit: Unit | null, palette: Palette | null): Piece {
    if (unit === null) return EMPTY;
    const text = palette ? paintCSharp(unit.syntax, palette) : print(unit.syntax);
    const { failures, helpers, imports } = unit;
    return {
      text,
      failures,
      helpers,
      imports,
      missing: this.missingSoFar.add(this.system.missing),
      looksFlattened: this.context.hasSeenDispatcher,
    };
  }

  private withDebugInfo(work: Work): Piece {
    const written = textWithDebugInfo(this, work, this.sharedFlatCode);
    if (written === null) return EMPTY;
    const { text, unit, debugInfo } = written;
    return { ...EMPTY, text, failures: unit.failures, debugInfo, missing: this.missingSoFar.add(this.system.missing) };
  }

  private list(work: Extract<Work, { kind: 'il' | 'il-header' }>, palette: Palette | null): Piece {
    const { main } = this.system;
    this.listing ??= new Listing(main.file, this.style.sequencePoints ? main.symbols.pdb : null);
    const text = work.kind === 'il' ? this.listing.declaration(work.token) : this.listing.header();
    const failures = this.listing.failures.splice(0).map(({ token, reason }) => ({ member: this.nameOf(token), token, reason }));
    return { ...EMPTY, text: palette ? paintIl(text, palette) : text, failures };
  }
}
