/** Types that the language or its lowerings depend on. The primitives have their `ElementType` codes. */
export enum Known {
  None,
  Void = 1,
  Boolean,
  Char,
  SByte,
  Byte,
  Int16,
  UInt16,
  Int32,
  UInt32,
  Int64,
  UInt64,
  Single,
  Double,
  String,
  TypedReference = 0x16,
  IntPtr = 0x18,
  UIntPtr,
  Object = 0x1c,
  Decimal = 0x20,
  ValueType,
  Enum,
  Array,
  Delegate,
  MulticastDelegate,
  Nullable,
  Type,
  Exception,
  Attribute,
  Activator,
  Convert,
  Math,
  DateTime,
  Index,
  Range,
  Span,
  ReadOnlySpan,
  Memory,
  ReadOnlyMemory,
  MemoryExtensions,
  RuntimeTypeHandle,
  RuntimeMethodHandle,
  RuntimeFieldHandle,
  RuntimeArgumentHandle,
  IDisposable,
  IAsyncDisposable,
  IFormattable,
  FormattableString,
  IEquatable,
  Environment,
  ArgumentException,
  InvalidOperationException,
  NotSupportedException,
  ValueTuple1,
  ValueTuple2,
  ValueTuple3,
  ValueTuple4,
  ValueTuple5,
  ValueTuple6,
  ValueTuple7,
  ValueTuple8,
  IEnumerable,
  IEnumerator,
  IEnumerableOfT,
  IEnumeratorOfT,
  ICollection,
  IList,
  IReadOnlyCollection,
  IReadOnlyList,
  IAsyncEnumerable,
  IAsyncEnumerator,
  List,
  EqualityComparer,
  KeyValuePair,
  ImmutableArray,
  Enumerable,
  Queryable,
  Expression,
  ExpressionOfT,
  LambdaExpression,
  ParameterExpression,
  MethodBase,
  MethodInfo,
  ConstructorInfo,
  FieldInfo,
  RuntimeHelpers,
  Unsafe,
  DefaultInterpolatedStringHandler,
  FormattableStringFactory,
  SwitchExpressionException,
  ITuple,
  CallSite,
  CallSiteOfT,
  ExceptionDispatchInfo,
  CollectionsMarshal,
  MemoryMarshal,
  ImmutableCollectionsMarshal,
  StringBuilder,
  Monitor,
  Interlocked,
  Lock,
  CancellationToken,
  Task,
  TaskOfT,
  ValueTask,
  ValueTaskOfT,
}

const BY_NAMESPACE: Readonly<Record<string, Readonly<Record<string, Known>>>> = {
  System: {
    Void: Known.Void,
    Boolean: Known.Boolean,
    Char: Known.Char,
    SByte: Known.SByte,
    Byte: Known.Byte,
    Int16: Known.Int16,
    UInt16: Known.UInt16,
    Int32: Known.Int32,
    UInt32: Known.UInt32,
    Int64: Known.Int64,
    UInt64: Known.UInt64,
    Single: Known.Single,
    Double: Known.Double,
    String: Known.String,
    TypedReference: Known.TypedReference,
    IntPtr: Known.IntPtr,
    UIntPtr: Known.UIntPtr,
    Object: Known.Object,
    Decimal: Known.Decimal,
    ValueType: Known.ValueType,
    Enum: Known.Enum,
    Array: Known.Array,
    Delegate: Known.Delegate,
    MulticastDelegate: Known.MulticastDelegate,
    'Nullable`1': Known.Nullable,
    Type: Known.Type,
    Exception: Known.Exception,
    Attribute: Known.Attribute,
    Activator: Known.Activator,
    Convert: Known.Convert,
    Math: Known.Math,
    DateTime: Known.DateTime,
    Index: Known.Index,
    Range: Known.Range,
    'Span`1': Known.Span,
    'ReadOnlySpan`1': Known.ReadOnlySpan,
    'Memory`1': Known.Memory,
    'ReadOnlyMemory`1': Known.ReadOnlyMemory,
    MemoryExtensions: Known.MemoryExtensions,
    RuntimeTypeHandle: Known.RuntimeTypeHandle,
    RuntimeMethodHandle: Known.RuntimeMethodHandle,
    RuntimeFieldHandle: Known.RuntimeFieldHandle,
    RuntimeArgumentHandle: Known.RuntimeArgumentHandle,
    IDisposable: Known.IDisposable,
    IAsyncDisposable: Known.IAsyncDisposable,
    IFormattable: Known.IFormattable,
    FormattableString: Known.FormattableString,
    'IEquatable`1': Known.IEquatable,
    Environment: Known.Environment,
    ArgumentException: Known.ArgumentException,
    InvalidOperationException: Known.InvalidOperationException,
    NotSupportedException: Known.NotSupportedException,
    'ValueTuple`1': Known.ValueTuple1,
    'ValueTuple`2': Known.ValueTuple2,
    'ValueTuple`3': Known.ValueTuple3,
    'ValueTuple`4': Known.ValueTuple4,
    'ValueTuple`5': Known.ValueTuple5,
    'ValueTuple`6': Known.ValueTuple6,
    'ValueTuple`7': Known.ValueTuple7,
    'ValueTuple`8': Known.ValueTuple8,
  },
  'System.Collections': {
    IEnumerable: Known.IEnumerable,
    IEnumerator: Known.IEnumerator,
  },
  'System.Collections.Generic': {
    'IEnumerable`1': Known.IEnumerableOfT,
    'IEnumerator`1': Known.IEnumeratorOfT,
    'ICollection`1': Known.ICollection,
    'IList`1': Known.IList,
    'IReadOnlyCollection`1': Known.IReadOnlyCollection,
    'IReadOnlyList`1': Known.IReadOnlyList,
    'IAsyncEnumerable`1': Known.IAsyncEnumerable,
    'IAsyncEnumerator`1': Known.IAsyncEnumerator,
    'List`1': Known.List,
    'EqualityComparer`1': Known.EqualityComparer,
    'KeyValuePair`2': Known.KeyValuePair,
  },
  'System.Collections.Immutable': {
    'ImmutableArray`1': Known.ImmutableArray,
  },
  'System.Linq': {
    Enumerable: Known.Enumerable,
    Queryable: Known.Queryable,
  },
  'System.Linq.Expressions': {
    Expression: Known.Expression,
    'Expression`1': Known.ExpressionOfT,
    LambdaExpression: Known.LambdaExpression,
    ParameterExpression: Known.ParameterExpression,
  },
  'System.Reflection': {
    MethodBase: Known.MethodBase,
    MethodInfo: Known.MethodInfo,
    ConstructorInfo: Known.ConstructorInfo,
    FieldInfo: Known.FieldInfo,
  },
  'System.Runtime.CompilerServices': {
    RuntimeHelpers: Known.RuntimeHelpers,
    Unsafe: Known.Unsafe,
    DefaultInterpolatedStringHandler: Known.DefaultInterpolatedStringHandler,
    FormattableStringFactory: Known.FormattableStringFactory,
    SwitchExpressionException: Known.SwitchExpressionException,
    ITuple: Known.ITuple,
    CallSite: Known.CallSite,
    'CallSite`1': Known.CallSiteOfT,
  },
  'System.Runtime.ExceptionServices': {
    ExceptionDispatchInfo: Known.ExceptionDispatchInfo,
  },
  'System.Runtime.InteropServices': {
    CollectionsMarshal: Known.CollectionsMarshal,
    MemoryMarshal: Known.MemoryMarshal,
    ImmutableCollectionsMarshal: Known.ImmutableCollectionsMarshal,
  },
  'System.Text': {
    StringBuilder: Known.StringBuilder,
  },
  'System.Threading': {
    Monitor: Known.Monitor,
    Interlocked: Known.Interlocked,
    Lock: Known.Lock,
    CancellationToken: Known.CancellationToken,
  },
  'System.Threading.Tasks': {
    Task: Known.Task,
    'Task`1': Known.TaskOfT,
    ValueTask: Known.ValueTask,
    'ValueTask`1': Known.ValueTaskOfT,
  },
};

const BY_FULL_NAME = new Map<string, Known>();
const NAMES: (readonly [namespace: string, name: string])[] = [];
for (const [namespace, types] of Object.entries(BY_NAMESPACE)) {
  for (const [name, known] of Object.entries(types)) {
    BY_FULL_NAME.set(`${namespace}.${name}`, known);
    NAMES[known] = [namespace, name];
  }
}

export function knownByName(fullName: string): Known {
  return BY_FULL_NAME.get(fullName) ?? Known.None;
}

export function nameOfKnown(known: Known): readonly [namespace: string, name: string] {
  return NAMES[known];
}

/** `sbyte` to `ulong`, `nint` and `nuint`; not `char` or `bool`. */
export function isIntegerCode(code: Known): boolean {
  return (code >= Known.SByte && code <= Known.UInt64) || code === Known.IntPtr || code === Known.UIntPtr;
}

export function isFloatCode(code: Known): boolean {
  return code === Known.Single || code === Known.Double;
}

export function isUnsignedCode(code: Known): boolean {
  return (
    code === Known.Boolean ||
    code === Known.Char ||
    code === Known.Byte ||
    code === Known.UInt16 ||
    code === Known.UInt32 ||
    code === Known.UInt64 ||
    code === Known.UIntPtr
  );
}

/** The types that IL computes with directly: `bool`, `char`, the integers and the floats. */
export function isPrimitiveCode(code: Known): boolean {
  return (code >= Known.Boolean && code <= Known.Double) || code === Known.IntPtr || code === Known.UIntPtr;
}

const SIZES = [0, 0, 1, 2, 1, 1, 2, 2, 4, 4, 8, 8, 4, 8];

/** The size in bytes of a primitive, or 0 where it is not fixed. */
export function sizeOfCode(code: Known): number {
  return code < SIZES.length ? SIZES[code] : 0;
}
