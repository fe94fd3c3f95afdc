// Writes one file again, with small routines written out where they are called, and arrays indexed in place of iterated.

import * as ts from 'typescript/ast';
import type { Facts, Routine } from './facts.ts';
import { hasReturn, type Inlinable, statementsOf } from './inlinable.ts';
import type { Unit } from './links.ts';
import { isCallee, isConstant, isPlainElement, isType, isVariable, isWritten, keyOf } from './syntax.ts';

export interface Project {
  readonly facts: Facts;
  readonly inlinable: Inlinable;
  readonly units: ReadonlyMap<ts.SourceFile, Unit>;
}

/** Where the code at hand comes from, and what its names stand for. */
interface Scope {
  readonly home: Unit;
  /** The routines that are being written out, outermost first. */
  readonly routines: readonly Routine[];
  readonly variables: Map<string, string>;
}

/** The temporaries of one function. Each is free again once the expression or loop that took it has been written. */
interface Frame {
  taken: number;
  most: number;
}

const NOTHING = '(void 0)';

const sequence = (parts: readonly string[]): string => `(${parts.join(', ')})`;

export class Rewriter {
  private readonly project: Project;
  private readonly unit: Unit;
  private scope: Scope;
  /** Null outside a function's body, where there is no place for temporaries and nothing is changed. */
  private frame: Frame | null = null;

  constructor(project: Project, unit: Unit) {
    this.project = project;
    this.unit = unit;
    this.scope = { home: unit, routines: [], variables: new Map() };
  }

  write(node: ts.Node): string {
    const taken = this.frame?.taken ?? 0;
    const text = this.changed(node);
    if (this.frame) this.frame.taken = taken;
    return text === null ? this.copy(node) : ` ${text}`;
  }

  private copy(node: ts.Node): string {
    const source = this.scope.home.file.text;
    const body = ts.isFunctionLikeDeclaration(node) ? node.body : undefined;
    let text = '';
    let position = node.pos;
    node.forEachChild((kid) => {
      if (isType(kid)) return;
      text += source.slice(position, kid.pos) + (kid === body ? this.body(kid) : this.write(kid));
      position = kid.end;
    });
    return text + source.slice(position, node.end);
  }

  private changed(node: ts.Node): string | null {
    if (this.frame === null) return null;
    if (ts.isFunctionLikeDeclaration(node) || ts.isClassLikeDeclaration(node)) return this.within(this.scope, null, () => this.copy(node));
    if (ts.isCallExpression(node)) return this.call(node);
    if (ts.isPropertyAccessExpression(node)) return this.read(node);
    if (ts.isForOfStatement(node)) return this.loop(node);
    if (ts.isVariableDeclaration(node) && node.initializer && this.isTakenApart(node.name))
      return this.declarations(node.name, this.write(node.initializer));
    if (this.scope.routines.length === 0) return null;
    if (ts.isShorthandPropertyAssignment(node)) return `${node.name.getText()}: ${this.write(node.name)}`;
    return node.kind === ts.SyntaxKind.ThisKeyword || (ts.isIdentifier(node) && isVariable(node)) ? this.variable(node.getText()) : null;
  }

  private within(scope: Scope, frame: Frame | null, write: () => string): string {
    const outer = { scope: this.scope, frame: this.frame };
    this.scope = scope;
    this.frame = frame;
    const text = write();
    this.scope = outer.scope;
    this.frame = outer.frame;
    return text;
  }

  private body(node: ts.Node): string {
    const frame = { taken: 0, most: 0 };
    const text = this.within(this.scope, frame, () => this.write(node));
    if (frame.most === 0) return text;
    const statements = ts.isBlock(node) ? text.slice(0, -1) : `{ return (${text});`;
    return `${statements} var ${Array.from({ length: frame.most }, (_, i) => `$${i}`)}; }`;
  }

  private temporary(): string {
    const frame = this.frame as Frame;
    frame.most = Math.max(frame.most, frame.taken + 1);
    return `$${frame.taken++}`;
  }

  private variable(name: string): string {
    const { home, variables } = this.scope;
    const own = variables.get(name);
    if (own !== undefined) return own;
    if (home.names.topLevel.has(name)) return this.unit.link(home, name);
    return this.unit.names.declared.has(name) ? `globalThis.${name}` : name;
  }

  private call(node: ts.CallExpression): string | null {
    const { facts } = this.project;
    const callee = node.expression;
    if (ts.isOptionalChain(node) || node.arguments.some(ts.isSpreadElement) || isCallee(node)) return null;
    const isMethod = ts.isPropertyAccessExpression(callee);
    const target = facts.targetOf(isMethod ? callee.name : callee);
    if (target && (isMethod ? ts.isMethodDeclaration(target) : ts.isFunctionDeclaration(target)))
      return this.writtenOut(target, isMethod ? callee.expression : NOTHING, node.arguments);
    if (!isMethod || callee.name.text !== 'at' || node.arguments[0]?.getText() !== '-1' || !facts.isArray(callee.expression)) return null;
    const [array, length] = [this.temporary(), this.temporary()];
    return `((${length} = (${array} = ${this.write(callee.expression)}).length) === 0 ? ${NOTHING} : ${array}[${length} - 1])`;
  }

  private read(node: ts.PropertyAccessExpression): string | null {
    return ts.isOptionalChain(node) || isWritten(node) || isCallee(node) ? null : this.getter(node.name, node.expression);
  }

  private getter(name: ts.Node, receiver: ts.Node | string): string | null {
    const target = this.project.facts.targetOf(name);
    return target && ts.isGetAccessorDeclaration(target) ? this.writtenOut(target, receiver, []) : null;
  }

  /** Null where the call has to stay. A receiver given as text keeps its value. */
  private writtenOut(target: Routine, receiver: ts.Node | string, args: readonly ts.Node[]): string | null {
    const { routines } = this.scope;
    const home = this.project.units.get(target.getSourceFile()) as Unit;
    if (!this.project.inlinable.has(target) || routines.includes(target) || args.length > target.parameters.length) return null;
    if (typeof receiver !== 'string' && receiver.kind === ts.SyntaxKind.SuperKeyword) return null;
    const uses = home.usesIn(target);
    if (uses.some(isWritten) || (uses.length > 0 && !this.unit.dependOn(home))) return null;

    const steps: string[] = [];
    const variables = new Map([['this', typeof receiver === 'string' ? receiver : this.held(receiver, false, steps)]]);
    const isAssigned = target.parameters.map(({ name }) => home.names.assigned.has(name.getText()));
    const values = args.map((arg, i) => this.held(arg, isAssigned[i] || target.parameters[i].initializer !== undefined, steps));
    return this.within({ home, routines: [...routines, target], variables }, this.frame, () => {
      for (const [i, { name, initializer }] of target.parameters.entries()) {
        if (initializer && i < values.length) steps.push(`${values[i]} === ${NOTHING} && (${values[i]} = ${this.write(initializer)})`);
        this.bind(name, values[i] ?? this.held(initializer, isAssigned[i], steps), steps);
      }
      return sequence([...steps, this.asExpression(statementsOf(target.body))]);
    });
  }

  /** Text that keeps giving the value that `node` has at this step, or a temporary if it is going to be assigned. */
  private held(node: ts.Node | undefined, isAssigned: boolean, steps: string[]): string {
    const value = node ? this.write(node) : NOTHING;
    const isFixed = !node || isConstant(node) || (ts.isIdentifier(node) && !this.scope.home.names.assigned.has(node.text));
    if (isFixed && !isAssigned) return `(${value})`;
    const temporary = this.temporary();
    steps.push(`${temporary} = ${value}`);
    return temporary;
  }

  private bind(name: ts.BindingName, value: string, steps: string[]): void {
    if (ts.isIdentifier(name)) this.scope.variables.set(name.text, value);
    else {
      for (const element of name.elements) {
        const temporary = this.temporary();
        steps.push(`${temporary} = ${this.part(element, value)}`);
        this.bind(element.name as ts.BindingName, temporary, steps);
      }
    }
  }

  private asExpression(statements: readonly ts.Statement[]): string {
    const steps: string[] = [];
    return this.within({ ...this.scope, variables: new Map(this.scope.variables) }, this.frame, () => {
      for (const [i, statement] of statements.entries()) {
        if (ts.isReturnStatement(statement)) return sequence([...steps, statement.expression ? this.write(statement.expression) : NOTHING]);
        if (ts.isExpressionStatement(statement)) steps.push(this.write(statement.expression));
        else if (ts.isVariableStatement(statement)) {
          for (const { name, initializer } of statement.declarationList.declarations)
            this.bind(name, this.held(initializer, this.scope.home.names.assigned.has(name.getText()), steps), steps);
        } else if (ts.isIfStatement(statement)) {
          const isGuard = hasReturn(statement);
          const arms = [statementsOf(statement.thenStatement), isGuard ? statements.slice(i + 1) : statementsOf(statement.elseStatement)];
          steps.push(`(${this.write(statement.expression)}) ? ${arms.map((arm) => this.asExpression(arm)).join(' : ')}`);
          if (isGuard) return sequence(steps);
        }
      }
      return sequence([...steps, NOTHING]);
    });
  }

  /** Whether a pattern is better taken apart here: V8 runs an iterator for an array's, and calls the getters of an object's. */
  private isTakenApart(name: ts.BindingName): name is ts.BindingPattern {
    const { facts } = this.project;
    if (ts.isIdentifier(name) || !name.elements.every(isPlainElement)) return false;
    return ts.isArrayBindingPattern(name) ? facts.isArray(name) : name.elements.some((element) => facts.targetOf(keyOf(element)));
  }

  private part(element: ts.BindingElement, whole: string): string {
    if (ts.isArrayBindingPattern(element.parent)) return `${whole}[${element.parent.elements.indexOf(element)}]`;
    return this.getter(keyOf(element), whole) ?? `${whole}.${keyOf(element).getText()}`;
  }

  private declarations(name: ts.BindingName, value: string): string {
    if (!this.isTakenApart(name)) return `${this.write(name)} = ${value}`;
    const whole = this.temporary();
    const declare = (element: ts.BindingElement, i: number): string => {
      const part = this.part(element, whole);
      return this.declarations(element.name as ts.BindingName, i === 0 ? sequence([`${whole} = ${value}`, part]) : part);
    };
    return name.elements
      .filter((element) => element.name !== undefined)
      .map(declare)
      .join(', ');
  }

  private loop({ awaitModifier, initializer, expression, statement }: ts.ForOfStatement): string | null {
    if (awaitModifier || !ts.isVariableDeclarationList(initializer)) return null;
    const [{ name }] = initializer.declarations;
    const callee = ts.isCallExpression(expression) ? expression.expression : null;
    const isNumbered = callee !== null && ts.isPropertyAccessExpression(callee) && callee.name.text === 'entries';
    const source = isNumbered ? callee.expression : expression;
    const names = isNumbered && this.isTakenApart(name) ? name.elements.flatMap((element) => element.name ?? []) : [name];
    if (!this.project.facts.isArray(source) || (isNumbered && names.length !== 2)) return null;

    const [array, index] = [this.temporary(), this.temporary()];
    const head = `for (${array} = ${this.write(source)}, ${index} = 0; ${index} < ${array}.length; ${index}++)`;
    const declared = names.map((each, i) => this.declarations(each, i === names.length - 1 ? `${array}[${index}]` : index));
    return `${head} { ${initializer.flags & ts.NodeFlags.Const ? 'const' : 'let'} ${declared}; ${this.write(statement)} }`;
  }
}
