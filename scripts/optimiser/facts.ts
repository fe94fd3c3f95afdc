// What the type checker knows about the source, asked for in a few large batches.

import * as ts from 'typescript/ast';
import { type Checker, SymbolFlags, type Symbol as TsSymbol, type Type } from 'typescript/sync';
import { everyNode, keyOf } from './syntax.ts';

/** A function that is the only one that a call or property read can reach. */
export type Routine = ts.FunctionDeclaration | ts.MethodDeclaration | ts.GetAccessorDeclaration;

const TYPED_ARRAY = /^(Uint|Int|Float)\d+Array$/;

function isPlain(routine: Routine): boolean {
  const isSpecial = ({ kind }: ts.Node): boolean => kind === ts.SyntaxKind.StaticKeyword || kind === ts.SyntaxKind.AsyncKeyword;
  if (!routine.body || routine.asteriskToken || routine.modifiers?.some(isSpecial)) return false;
  return !everyNode(routine).some(({ kind }) => kind === ts.SyntaxKind.SuperKeyword);
}

/** The nodes whose type decides how they, or their parent, are written. */
function typedPartsOf(node: ts.Node): ts.Node[] {
  if (ts.isArrayBindingPattern(node) || ts.isObjectBindingPattern(node)) return [node];
  if (ts.isForOfStatement(node)) return [node.expression];
  return ts.isPropertyAccessExpression(node) && (node.name.text === 'at' || node.name.text === 'entries') ? [node.expression] : [];
}

export class Facts {
  /** Methods and getters that no class overrides, and functions at the top of a file. */
  private readonly routines = new Set<Routine>();
  private readonly checker: Checker;
  private readonly targets = new Map<ts.Node, Routine>();
  private readonly types = new Map<ts.Node, Type>();
  private readonly arrays = new Map<Type, boolean>();
  private readonly bySymbol = new Map<TsSymbol, Routine | null>();

  /** `subjects` are the files to be rewritten, and `program` all that may extend their classes. */
  constructor(checker: Checker, subjects: readonly ts.SourceFile[], program: readonly ts.SourceFile[]) {
    this.checker = checker;
    this.findRoutines(subjects, program);
    const nodes = subjects.flatMap(everyNode);
    const typed = nodes.flatMap(typedPartsOf);
    for (const [i, type] of checker.getTypeAtLocation(typed).entries()) this.types.set(typed[i], type);
    this.findTargets(nodes);
  }

  /** For the name in a call, a property access or an object pattern. */
  targetOf(name: ts.Node): Routine | undefined {
    return this.targets.get(name);
  }

  /** For a pattern, what a loop runs over, or the receiver of `at` or `entries`. */
  isArray(node: ts.Node): boolean {
    const type = this.types.get(node);
    return type !== undefined && this.isArrayType(type);
  }

  private findRoutines(subjects: readonly ts.SourceFile[], program: readonly ts.SourceFile[]): void {
    for (const statement of subjects.flatMap((file) => [...file.statements])) {
      for (const node of ts.isClassDeclaration(statement) ? statement.members : [statement]) {
        if ((ts.isFunctionDeclaration(node) || ts.isMethodDeclaration(node) || ts.isGetAccessorDeclaration(node)) && isPlain(node))
          this.routines.add(node);
      }
    }
    for (const subclass of program.flatMap(everyNode).filter(ts.isClassLikeDeclaration)) {
      const clause = subclass.heritageClauses?.find(({ token }) => token === ts.SyntaxKind.ExtendsKeyword);
      const inherited = clause ? this.checker.getTypeAtLocation(clause.types[0]).getProperties() : [];
      const names = new Set(subclass.members.map((member) => ts.getNameOfDeclaration(member)?.getText()));
      for (const symbol of inherited) if (names.has(symbol.name)) this.routines.delete(symbol.declarations[0].resolve() as Routine);
    }
  }

  private findTargets(nodes: readonly ts.Node[]): void {
    const known = new Set(Array.from(this.routines, ({ name }) => name?.getText()));
    const names = nodes
      .flatMap((node): ts.Node[] =>
        ts.isPropertyAccessExpression(node) ? [node.name] : ts.isCallExpression(node) ? [node.expression] : [],
      )
      .filter((name) => ts.isIdentifier(name) && known.has(name.text));
    for (const [i, symbol] of this.checker.getSymbolAtLocation(names).entries()) this.note(names[i], symbol);

    const getters = new Set([...this.routines].filter(ts.isGetAccessorDeclaration).map(({ name }) => name.getText()));
    for (const element of nodes.filter(ts.isBindingElement)) {
      const name = keyOf(element);
      if (ts.isObjectBindingPattern(element.parent) && getters.has(name.getText()))
        this.note(name, this.types.get(element.parent)?.getProperty(name.getText()));
    }
  }

  private note(name: ts.Node, symbol: TsSymbol | undefined): void {
    if (symbol === undefined) return;
    if (!this.bySymbol.has(symbol)) {
      // Overloads, a setter, and a member of a union all come with more declarations.
      const { declarations } = symbol.flags & SymbolFlags.Alias ? this.checker.getAliasedSymbol(symbol) : symbol;
      const declaration = declarations.length === 1 ? (declarations[0].resolve() as Routine) : null;
      this.bySymbol.set(symbol, declaration && this.routines.has(declaration) ? declaration : null);
    }
    const routine = this.bySymbol.get(symbol);
    if (routine) this.targets.set(name, routine);
  }

  private isArrayType(type: Type): boolean {
    const { checker } = this;
    const isArray =
      this.arrays.get(type) ??
      (type.isUnionType()
        ? type.getTypes().every((part) => this.isArrayType(part))
        : checker.isArrayType(type) || checker.isTupleType(type) || TYPED_ARRAY.test(type.getSymbol()?.name ?? ''));
    this.arrays.set(type, isArray);
    return isArray;
  }
}
