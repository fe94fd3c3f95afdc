// Code that is copied into another file still has to reach the names of its own. They are exported under aliases that nothing shadows.

import { dirname, resolve } from 'node:path';
import * as ts from 'typescript/ast';
import type { Routine } from './facts.ts';
import { everyNode, isVariable, Names } from './syntax.ts';

export class Unit {
  readonly file: ts.SourceFile;
  readonly names: Names;
  private readonly number: number;
  private readonly dependencies = new Set<Unit>();
  private readonly refused = new Set<Unit>();
  private readonly exported = new Set<string>();
  private readonly imported = new Map<string, Unit>();

  constructor(file: ts.SourceFile, number: number) {
    this.file = file;
    this.number = number;
    this.names = new Names(file);
  }

  findDependencies(byPath: ReadonlyMap<string, Unit>): void {
    for (const statement of this.file.statements) {
      if (!ts.isImportDeclaration(statement) || statement.importClause?.phaseModifier === ts.SyntaxKind.TypeKeyword) continue;
      const unit = byPath.get(resolve(dirname(this.file.fileName), statement.moduleSpecifier.getText().slice(1, -1)));
      if (unit) this.dependencies.add(unit);
    }
  }

  /** Makes `home` a dependency, unless that closes a new cycle, in which a class might load before its base. */
  dependOn(home: Unit): boolean {
    if (!this.dependencies.has(home) && !this.refused.has(home))
      (this.reaches(home) || !home.reaches(this) ? this.dependencies : this.refused).add(home);
    return this.dependencies.has(home);
  }

  /** The places where one of its routines uses its top-level names. */
  usesIn(routine: Routine): ts.Node[] {
    return everyNode(routine).filter(
      (node) => ts.isIdentifier(node) && node !== routine.name && isVariable(node) && this.names.topLevel.has(node.text),
    );
  }

  /** How this file spells a top-level name of a dependency. */
  link(home: Unit, name: string): string {
    const alias = home.aliasOf(name);
    home.exported.add(name);
    this.imported.set(alias, home);
    return alias;
  }

  /** To follow the file's own text, once all files are written. Coming last, the imports leave the order of loading as it was. */
  get declarations(): string {
    const exports = Array.from(this.exported, (name) => `export { ${name} as ${this.aliasOf(name)} };`);
    const imports = Array.from(this.imported, ([alias, home]) => `import { ${alias} } from ${JSON.stringify(home.file.fileName)};`);
    return [...exports, ...imports].join('\n');
  }

  private reaches(goal: Unit): boolean {
    const reached = new Set<Unit>([this]);
    for (const unit of reached) for (const dependency of unit.dependencies) reached.add(dependency);
    return reached.has(goal);
  }

  private aliasOf(name: string): string {
    return `${name}$${this.number}`;
  }
}
