// `unlower/lambda`: C# lambda text to expression tree, and tree to text or JavaScript function. It does no I/O.

export type { Field, Method } from '../symbols/members.ts';
export type { Type } from '../symbols/type.ts';
export type * from '../trees/tree.ts';
export { Closure, constantNode, Evaluated, isBinary, isUnary, variableOf } from '../trees/tree.ts';
export { childrenOf, mapChildren, rewrite, type Visitor, visit, walk } from '../trees/visitor.ts';
export { LambdaError, LIMITS } from './errors.ts';
export { FORMS, type Form, type Lambda } from './lambda.ts';
export { LambdaParser, type ParserOptions } from './parser.ts';
export { type Budget, compile, DEFAULT_BUDGET, DotNetException, evaluateClosures, type Outcome, UnsupportedError } from './run/index.ts';
export type { TreeJson } from './show/data.ts';
export { toText } from './show/text.ts';
