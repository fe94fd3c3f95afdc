// The flag words of ECMA-335 II.23.1.

export enum TypeFlags {
  VisibilityMask = 0x7,
  NotPublic = 0x0,
  Public = 0x1,
  NestedPublic = 0x2,
  NestedPrivate = 0x3,
  NestedFamily = 0x4,
  NestedAssembly = 0x5,
  NestedFamilyAndAssembly = 0x6,
  NestedFamilyOrAssembly = VisibilityMask,
  LayoutMask = 0x18,
  SequentialLayout = 0x8,
  ExplicitLayout = 0x10,
  Interface = 0x20,
  Abstract = 0x80,
  Sealed = 0x100,
  SpecialName = 0x400,
  RuntimeSpecialName = 0x800,
  Import = 0x1000,
  Serializable = 0x2000,
  WindowsRuntime = 0x4000,
  StringFormatMask = 0x30000,
  UnicodeClass = 0x10000,
  AutoClass = 0x20000,
  HasSecurity = 0x40000,
  BeforeFieldInit = 0x100000,
  Forwarder = 0x200000,
}

/** The low three bits of a field's or a method's flags. */
export enum Access {
  CompilerControlled,
  Private,
  PrivateProtected,
  Internal,
  Protected,
  ProtectedInternal,
  Public,
}

export enum FieldFlags {
  Static = 0x10,
  InitOnly = 0x20,
  Literal = 0x40,
  NotSerialized = 0x80,
  HasRva = 0x100,
  SpecialName = 0x200,
  RuntimeSpecialName = 0x400,
  HasMarshal = 0x1000,
  HasDefault = 0x8000,
}

export enum MethodFlags {
  UnmanagedExport = 0x8,
  Static = 0x10,
  Final = 0x20,
  Virtual = 0x40,
  HideBySig = 0x80,
  NewSlot = 0x100,
  Strict = 0x200,
  Abstract = 0x400,
  SpecialName = 0x800,
  RuntimeSpecialName = 0x1000,
  PInvoke = 0x2000,
  HasSecurity = 0x4000,
  RequireSecObject = 0x8000,
}

export enum MethodImplFlags {
  CodeTypeMask = 0x3,
  Native = 0x1,
  OptIl = 0x2,
  Runtime = Native | OptIl,
  Unmanaged = 0x4,
  NoInlining = 0x8,
  ForwardRef = 0x10,
  Synchronized = 0x20,
  NoOptimization = 0x40,
  PreserveSig = 0x80,
  AggressiveInlining = 0x100,
  AggressiveOptimization = 0x200,
  InternalCall = 0x1000,
  Async = 0x2000,
}

export enum ParamFlags {
  In = 0x1,
  Out = 0x2,
  Optional = 0x10,
  HasDefault = 0x1000,
  HasMarshal = 0x2000,
}

export enum GenericParamFlags {
  Covariant = 0x1,
  Contravariant = 0x2,
  ReferenceType = 0x4,
  ValueType = 0x8,
  DefaultConstructor = 0x10,
  AllowByRefLike = 0x20,
}

export enum Semantics {
  None = 0x0,
  Setter = 0x1,
  Getter = 0x2,
  Other = 0x4,
  Adder = 0x8,
  Remover = 0x10,
  Raiser = 0x20,
}
