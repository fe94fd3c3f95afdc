import { Kind, NONE, type Syntax } from '../syntax.ts';
import { declared, expression } from './expressions.ts';
import { assigned, commaSeparated, kid } from './lists.ts';
import { roomAfter } from './measure.ts';
import { PartKind } from './parts.ts';
import { block, endsWithBrace, statement } from './statements.ts';
import type { Writer } from './writer.ts';

export function declaration(w: Writer, node: Syntax): void {
  switch (node.kind) {
    case Kind.MethodDeclaration:
      method(w, node);
      break;
    case Kind.PropertyDeclaration:
      property(w, node);
      break;
    case Kind.FieldDeclaration:
      start(w, node, node.kids[1], node.kids[2]);
      initializer(w, kid(node, 3));
      if (node.kids[1] !== NONE) w.put(';');
      break;
    case Kind.TypeDeclaration:
      type(w, node);
      break;
    case Kind.Namespace:
      namespace(w, node);
      break;
    case Kind.Import:
      w.modifiers(node.text || 'using');
      expression(w, node.kids[0]);
      w.put(';');
      break;
    case Kind.File:
    case Kind.Preamble:
      members(w, node.kids, 0, false);
      break;
    default:
      expression(w, node);
  }
}

export function attributeList(w: Writer, node: Syntax): void {
  const { kids, text } = node;
  const from = w.text.length;
  w.put('[');
  if (text !== '') {
    w.word(text);
    w.put(': ');
  }
  commaSeparated(w, kids, 0);
  w.put(']');
  w.part(PartKind.Attributes, node, from);
}

export function parameter(w: Writer, node: Syntax): void {
  const { kids } = node;
  for (let i = 3; i < kids.length; i++) {
    expression(w, kids[i]);
    w.put(' ');
  }
  w.modifiers(node.text);
  expression(w, kids[0]);
  if (kids[0] !== NONE && kids[1] !== NONE) w.put(' ');
  declared(w, kids[1]);
  initializer(w, kid(node, 2));
}

function initializer(w: Writer, value: Syntax): void {
  if (value === NONE) return;
  const from = w.text.length;
  w.put(' =');
  assigned(w, value);
  w.part(PartKind.Initializer, value, from);
}

/** The preamble, modifiers, type and name. */
function start(w: Writer, node: Syntax, memberType: Syntax, memberName: Syntax): void {
  for (let i = 0, kids = node.kids[0].kids; i < kids.length; i++) {
    const line = kids[i];
    statement(w, line);
    w.line();
  }
  const { isFlat } = w;
  w.isFlat = true;
  if (memberName === NONE) w.word(node.text);
  else w.modifiers(node.text);
  if (memberType !== NONE) {
    expression(w, memberType);
    w.put(' ');
  }
  declared(w, memberName);
  w.isFlat = isFlat;
}

/** A base list, constructor initializer or constraint, on a line of its own if this one is full. */
function trailer(w: Writer, lead: string, node: Syntax, isBroken: boolean): void {
  w.depth++;
  w.lineOrSpace(isBroken || roomAfter(node, w.room - 3) < 0);
  const from = w.text.length;
  w.put(lead);
  if (node.kind !== Kind.List) expression(w, node);
  else {
    for (const [i, base] of node.kids.entries()) {
      if (i > 0) {
        w.put(',');
        w.lineOrSpace(roomAfter(base, w.room - 2) < 0);
      }
      const at = w.text.length;
      expression(w, base);
      w.part(PartKind.Base, base, at);
    }
  }
  w.part(PartKind.Trailer, node, from);
  w.depth--;
}

function constraints(w: Writer, { kids }: Syntax): void {
  for (let i = 0; i < kids.length; i++) trailer(w, '', kids[i], kids.length > 1);
}

/** After a head of several lines, a long expression starts a line of its own, or its arguments would look like more parameters. */
function body(w: Writer, node: Syntax, hasLongHead = false): void {
  const from = w.text.length;
  if (node.kind === Kind.Block) block(w, node);
  else {
    if (node !== NONE) {
      w.put(' =>');
      assigned(w, node, hasLongHead);
    }
    w.put(';');
  }
  w.part(PartKind.Body, node, from);
}

function member(w: Writer, node: Syntax): void {
  const from = w.text.length;
  statement(w, node);
  w.part(PartKind.Member, node, from);
}

function method(w: Writer, node: Syntax): void {
  start(w, node, node.kids[1], node.kids[2]);
  const { lineEnd } = w;
  expression(w, kid(node, 3));
  if (kid(node, 4) !== NONE) trailer(w, ': ', node.kids[4], true);
  constraints(w, kid(node, 5));
  body(w, kid(node, 6), w.lineEnd !== lineEnd);
}

function isBareAccessor(accessor: Syntax): boolean {
  return accessor.kind === Kind.MethodDeclaration && accessor.kids[0].kids.length === 0 && kid(accessor, 6) === NONE;
}

function property(w: Writer, node: Syntax): void {
  start(w, node, node.kids[1], node.kids[2]);
  if (kid(node, 3) !== NONE) {
    w.put('[');
    commaSeparated(w, node.kids[3].kids, 0);
    w.put(']');
  }
  const accessors = kid(node, 4);
  if (accessors.kind !== Kind.Members) {
    body(w, accessors);
    return;
  }
  const isBroken = !accessors.kids.every(isBareAccessor);
  w.lineOrSpace(isBroken);
  w.open('{');
  for (const accessor of accessors.kids) {
    w.lineOrSpace(isBroken);
    member(w, accessor);
  }
  w.depth--;
  w.lineOrSpace(isBroken);
  w.put('}');
  initializer(w, kid(node, 5));
  if (kid(node, 5) !== NONE) w.put(';');
}

function type(w: Writer, node: Syntax): void {
  start(w, node, NONE, node.kids[1]);
  expression(w, kid(node, 2));
  if (kid(node, 3).kids.length > 0) trailer(w, ': ', node.kids[3], false);
  constraints(w, kid(node, 4));
  const inside = kid(node, 5);
  if (inside === NONE) {
    w.put(';');
    return;
  }
  w.line();
  w.open('{');
  if (inside.text === ',') enumMembers(w, inside.kids);
  else members(w, inside.kids, 0, true);
  w.close('}');
}

function enumMembers(w: Writer, nodes: readonly Syntax[]): void {
  for (let i = 0; i < nodes.length; i++) {
    if (i > 0 && isSetApart(nodes[i - 1], nodes[i])) w.gap();
    w.line();
    statement(w, nodes[i]);
    if (i + 1 < nodes.length && nodes[i].kind === Kind.FieldDeclaration) w.put(',');
  }
}

function namespace(w: Writer, { kids, text }: Syntax): void {
  w.modifiers('namespace');
  expression(w, kids[0]);
  if (text === ';') {
    w.put(';');
    if (kids.length > 1) w.gap();
    members(w, kids, 1, true);
    return;
  }
  w.line();
  w.open('{');
  members(w, kids, 1, true);
  w.close('}');
}

function isSimpleStatement(node: Syntax): boolean {
  return node.kind >= Kind.Block && node.kind <= Kind.Try && !endsWithBrace(node);
}

/** Runs of plain fields, usings, attributes and statements stay together, and a comment stays with what follows it. */
function isSetApart(previous: Syntax, next: Syntax): boolean {
  const { kind } = previous;
  if (kind === Kind.Comment) return next.kind === Kind.Import || next.kind === Kind.Namespace;
  if (isSimpleStatement(previous)) return next.kind > Kind.Try;
  if (kind !== next.kind) return true;
  if (kind === Kind.FieldDeclaration) return previous.kids[0].kids.length + next.kids[0].kids.length > 0;
  return kind !== Kind.Import && kind !== Kind.AttributeList && kind !== Kind.Directive;
}

function members(w: Writer, nodes: readonly Syntax[], first: number, startsLine: boolean): void {
  let previous = NONE;
  for (let i = first; i < nodes.length; i++) {
    if (nodes[i] === NONE) continue;
    if (previous !== NONE && isSetApart(previous, nodes[i])) w.gap();
    if (previous !== NONE || startsLine) w.line();
    member(w, nodes[i]);
    previous = nodes[i];
  }
}
