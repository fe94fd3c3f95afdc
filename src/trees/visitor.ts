import type { Binding, ElementInit, LambdaNode, NewNode, ParameterNode, Tree } from './tree.ts';

type Mapper = (child: Tree) => Tree;
type NodeOf<K, N = Tree> = N extends { readonly kind: infer Kinds } ? (K extends Kinds ? N : never) : never;

/** A handler for each kind of interest, and `otherwise` for the rest. Each gets the function that visits a child. */
export type Visitor<R> = { readonly [K in Tree['kind']]?: (node: NodeOf<K>, visit: (child: Tree) => R) => R } & {
  readonly otherwise: (node: Tree, visit: (child: Tree) => R) => R;
};

export function visit<R>(tree: Tree, visitor: Visitor<R>): R {
  const next = (node: Tree): R => ((visitor[node.kind] ?? visitor.otherwise) as Visitor<R>['otherwise'])(node, next);
  return next(tree);
}

/** Replaces nodes from the leaves up. What does not change is shared with the original. */
export function rewrite(tree: Tree, replace: Mapper): Tree {
  const next: Mapper = (node) => replace(mapChildren(node, next));
  return next(tree);
}

/** In order of evaluation; a lambda's parameters come before its body. */
export function childrenOf(node: Tree): Tree[] {
  const children: Tree[] = [];
  mapChildren(node, (child) => {
    children.push(child);
    return child;
  });
  return children;
}

/** Calls `see` on each node, parents first. */
export function walk(tree: Tree, see: (node: Tree) => void): void {
  const next: Mapper = (node) => {
    see(node);
    return mapChildren(node, next);
  };
  next(tree);
}

function changed<T extends object>(node: T, parts: Partial<T>): T {
  for (const key in parts) if (parts[key] !== node[key]) return { ...node, ...parts };
  return node;
}

function mapAll<T>(items: readonly T[], map: (item: T) => T): readonly T[] {
  const mapped = items.map((item) => map(item));
  return mapped.every((item, i) => item === items[i]) ? items : mapped;
}

function mapInitializers(initializers: readonly ElementInit[], map: Mapper): readonly ElementInit[] {
  return mapAll(initializers, (initializer) => changed(initializer, { args: mapAll(initializer.args, map) }));
}

function mapBindings(bindings: readonly Binding[], map: Mapper): readonly Binding[] {
  return mapAll(bindings, (binding) => {
    if (binding.kind === 'Bind') return changed(binding, { value: map(binding.value) });
    if (binding.kind === 'MemberBind') return changed(binding, { bindings: mapBindings(binding.bindings, map) });
    return changed(binding, { initializers: mapInitializers(binding.initializers, map) });
  });
}

/** For the places that only one kind of node can fill. */
function mapSame<T extends ParameterNode | NewNode | LambdaNode>(node: T, map: Mapper): T {
  const mapped = map(node);
  if (mapped.kind !== node.kind) throw new TypeError(`a ${node.kind} node here cannot be replaced by a ${mapped.kind}`);
  return mapped as T;
}

/** The node with each child mapped; the node itself if none changes. */
export function mapChildren(node: Tree, map: Mapper): Tree {
  switch (node.kind) {
    case 'Constant':
    case 'Parameter':
      return node;
    case 'Lambda':
      return changed(node, { parameters: mapAll(node.parameters, (parameter) => mapSame(parameter, map)), body: map(node.body) });
    case 'Coalesce':
      return changed(node, { left: map(node.left), conversion: node.conversion && mapSame(node.conversion, map), right: map(node.right) });
    case 'Conditional':
      return changed(node, { test: map(node.test), ifTrue: map(node.ifTrue), ifFalse: map(node.ifFalse) });
    case 'MemberAccess':
      return changed(node, { target: node.target && map(node.target) });
    case 'Call':
      return changed(node, { target: node.target && map(node.target), args: mapAll(node.args, map) });
    case 'Invoke':
      return changed(node, { target: map(node.target), args: mapAll(node.args, map) });
    case 'ArrayIndex':
      return changed(node, { array: map(node.array), indexes: mapAll(node.indexes, map) });
    case 'New':
      return changed(node, { args: mapAll(node.args, map) });
    case 'NewArrayInit':
    case 'NewArrayBounds':
      return changed(node, { items: mapAll(node.items, map) });
    case 'MemberInit':
      return changed(node, { creation: mapSame(node.creation, map), bindings: mapBindings(node.bindings, map) });
    case 'ListInit':
      return changed(node, { creation: mapSame(node.creation, map), initializers: mapInitializers(node.initializers, map) });
    default:
      return 'operand' in node
        ? changed(node, { operand: map(node.operand) })
        : changed(node, { left: map(node.left), right: map(node.right) });
  }
}
