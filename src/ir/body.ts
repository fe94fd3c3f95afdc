import type { DebugVariable } from '../metadata/debug-symbols.ts';
import type { Method } from '../symbols/members.ts';
import type { Type } from '../symbols/type.ts';
import { NO_KIDS, NO_TYPE, NOP, Node, Op } from './node.ts';

/** Where a variable lived in the IL. That never changes; what rules may do with it is its `Inlining`. */
export enum LocalKind {
  This,
  Parameter,
  /** A slot in the IL: the author's variable or the compiler's temporary. */
  Slot,
  /** A value that stayed on the stack across a statement or a branch, or was duplicated there. */
  Stack,
  /** A variable that lived in a field of a closure or a state machine. */
  Hoisted,
  /** Stands for a value inside a recovered construct, and is never declared. */
  Placeholder,
}

/** Whether a variable may be replaced by its value. Only the functions in `temporaries.ts` change that. */
export enum Inlining {
  /** It stays a variable: a parameter, a placeholder, or a field that is known to be the author's. */
  Never,
  /** It has a slot or a field, so it goes only where a rule recognises one of the compiler's temporaries. */
  ByRule,
  /** It is just a value that waits for its user: it was on the stack, or a rule has shown that it stands for such a value. */
  Free,
}

export class Local {
  readonly kind: LocalKind;
  inlining: Inlining;
  /** A by-ref type for a `ref` local or parameter, and for a struct's `this`. */
  type: Type;
  /** The parameter's or slot's number, or -1. */
  index: number;
  /** From metadata or a PDB, or given by the naming pass; otherwise empty. */
  name = '';
  /** What it will probably be called. A rule sets it if it removes the only hint, and the naming pass sets it as a hint for others. */
  likelyName = '';
  /** What a PDB says of its slot; only kept on a `whole`. */
  declared: DebugVariable | null = null;
  isPinned = false;
  /** A stack value that some path drops with `pop`. */
  isPopped = false;
  /** The slot is known not to be a temporary. */
  isAuthors = false;
  /** A reference or span that may not leave the method, which C# must be told unless its first value says so. */
  isScoped = false;
  /** A variable that is declared earlier comes to refer to it, so it must last as long as the method. */
  isReferredTo = false;
  /** An `object` that is declared `dynamic`. */
  isDynamic = false;
  /** A `for` loop starts and steps it. */
  isCounter = false;
  /** A `ref readonly` local. */
  isReadOnlyRef = false;
  /** A lambda or local function uses it, so any call may read or write it. */
  isCaptured = false;
  /** The variable that it was split from; parts that no construct absorbs are joined again. */
  whole: Local = this;
  /** How often the code reads it, stores it and takes its address. Only `counts.ts` changes these. */
  readonly loads: number = 0;
  readonly stores: number = 0;
  readonly addresses: number = 0;
  /** Into how many parts it was split; only kept on a `whole`. */
  parts = 1;

  constructor(kind: LocalKind, type: Type, index = -1) {
    this.kind = kind;
    this.inlining = kind === LocalKind.Stack ? Inlining.Free : kind === LocalKind.Slot ? Inlining.ByRule : Inlining.Never;
    this.type = type;
    this.index = index;
  }

  get isParameter(): boolean {
    return this.kind <= LocalKind.Parameter;
  }

  /** How often it is read or has its address taken. */
  get uses(): number {
    return this.loads + this.addresses;
  }
}

export class Label {
  /** Where it is in the IL, or -1. */
  offset: number;
  /** How many jumps name it. Only `counts.ts` changes this. */
  readonly uses: number = 0;

  // Notes that a pass makes for its own use, and that mean nothing between passes.
  /** The `LabelIndex` or flow graph that last saw it. The next four fields are valid only for that. */
  indexer: object | null = null;
  list: readonly Node[] = NO_KIDS;
  position = -1;
  /** The first and last statements of that list that jump to it, nested ones counting as their outermost. */
  firstJump = -1;
  lastJump = -1;
  /** The statement after it. */
  landing = NOP;

  constructor(offset = -1) {
    this.offset = offset;
  }
}

/** What importing saw in a body, so that passes which cannot match are skipped. Up to 30 bits stay a small integer in every engine. */
export enum Feature {
  None = 0,
  Branch = 1 << 0,
  BackwardBranch = 1 << 1,
  /** Also set by a pass that recovers a switch, a pattern or anything else that the compiler lowers to statements. */
  JumpTable = 1 << 2,
  Catch = 1 << 3,
  Filter = 1 << 4,
  Finally = 1 << 5,
  Pinned = 1 << 6,
  LocalAlloc = 1 << 7,
  /** It makes a delegate or takes a method's address. */
  MethodPointer = 1 << 8,
  /** It names a type or member whose name starts with `<`, or that is marked as the compiler's, other than a backing field. */
  Generated = 1 << 9,
  ExpressionTree = 1 << 10,
  Dynamic = 1 << 11,
  Nullable = 1 << 12,
  /** It names a `ValueTuple` or calls a `Deconstruct` method. */
  Tuple = 1 << 13,
  Checked = 1 << 14,
  Locals = 1 << 15,
  /** It calls `string.Concat`, `string.Format` or the factory of `FormattableString`. */
  Text = 1 << 16,
  /** It has a span or something else that a collection expression may have been lowered to. */
  Collections = 1 << 17,
  Enumerator = 1 << 18,
  /** It names a state machine of Roslyn's, whose members do not count as `Generated`. */
  MachinePart = 1 << 19,
  /** It converts to `nuint` or `long`, as arithmetic on pointers does. */
  WideConversion = 1 << 20,

  // What passes have found since.
  /** It is the code of a state machine. */
  StateMachine = 1 << 21,
  Async = 1 << 22,
  /** It has or is a lambda or local function. */
  Closures = 1 << 23,
  /** It has an `is` with a pattern. */
  Patterns = 1 << 24,

  /**
   * What few bodies have shares this bit, and so any number of such features fit. Each of them may then be set wrongly, so it can only
   * save the work of looking: `Ranges` lets the rule for ranges skip most bodies, and that rule still checks all that it needs.
   */
  Uncommon = 1 << 25,
  /** It makes an `Index` or a `Range`, or slices an array. */
  Ranges = Uncommon,
  Activator = Uncommon,
  IndirectCall = Uncommon,
  TailCall = Uncommon,
  /** It has the `Async` flag in place of a state machine. */
  RuntimeAsync = Uncommon,
  /** It names a wrapper through which nested code calls a base method. */
  BaseCall = Uncommon,
  /** A lambda in it may be part of a query. */
  Queries = Uncommon,
  /** It reads the `Value` of a union. */
  Unions = Uncommon,
  /** It passes a reference to a method that no assembly supplies. */
  MissingReferenceParameter = Uncommon,
}

/** A method whose IL a body was made from. The offsets of its nodes count from `start`. */
export interface Source {
  readonly method: Method;
  readonly start: number;
}

/** The code of a method, lambda or local function. */
export class Body {
  /** With the type arguments under which it was imported. An expression tree's lambda has the method that holds it. */
  readonly method: Method;
  root: Node = new Node(Op.Block, NO_TYPE, null, []);
  thisLocal: Local | null = null;
  parameters: Local[] = [];
  /** What `return` gives: for an async method the task's result or `void`, for an iterator the element. */
  resultType: Type;
  /** Every variable but the parameters. Some may no longer be used. */
  locals: Local[] = [];
  labels: Label[] = [];
  features = 0;
  isAsync = false;
  isIterator = false;
  /** A reference or span in it goes further than C# allows outside unsafe code. */
  breaksRefSafety = false;
  /** Its blocks are no longer in the IL's order. */
  hasMovedBlocks = false;
  /** The body that a lambda or local function is written in. */
  parent: Body | null = null;
  /** Of a local function. */
  name = '';
  /** Of the local functions declared directly in it. */
  readonly localFunctionNames: string[] = [];
  /** What the IL does that this code does not, as `reportMismatch` takes it. */
  mismatches: string[] | null = null;
  /** Set where the IL is not that of `method`: a state machine's `MoveNext` and then its `finally` methods, laid end to end. */
  sources: Source[] | null = null;

  constructor(method: Method) {
    this.method = method;
    this.resultType = method.returnType;
  }

  get outermost(): Body {
    return this.parent?.outermost ?? this;
  }

  /** The method whose IL holds the instruction at a node's offset. */
  sourceAt(offset: number): Source {
    if (this.parent?.method === this.method) return this.parent.sourceAt(offset);
    return this.sources?.findLast(({ start }) => start <= offset) ?? { method: this.method, start: 0 };
  }

  /** Lays a method's IL after that of the other sources, and returns where it starts. */
  addSource(method: Method): number {
    this.sources ??= [];
    const last = this.sources.at(-1);
    const start = last ? last.start + last.method.readBody().code.length : 0;
    this.sources.push({ method, start });
    return start;
  }

  /** Whether it is async without a state machine, so that its variables are slots as in any other method. */
  get isRuntimeAsync(): boolean {
    return this.isAsync && this.sources === null;
  }

  /** Whether its code was that of a state machine. */
  get wasStateMachine(): boolean {
    return this.sources !== null;
  }

  addLocal(kind: LocalKind, type: Type, index = -1): Local {
    const local = new Local(kind, type, index);
    this.locals.push(local);
    return local;
  }

  /** A new variable with the origin, permission and type of another. */
  addLocalLike(model: Local, index = -1): Local {
    const local = this.addLocal(model.kind, model.type, index);
    local.inlining = model.inlining;
    return local;
  }

  addLabel(offset = -1): Label {
    const label = new Label(offset);
    this.labels.push(label);
    return label;
  }

  addMismatch(difference: string): void {
    this.mismatches = [...(this.mismatches ?? []), difference];
  }

  has(features: number): boolean {
    return (this.features & features) !== 0;
  }
}
