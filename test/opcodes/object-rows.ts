// The opcodes and prefixes of the object model, as other compilers than C#'s use them.

import type { Row } from './rows.ts';

const constructorOf = (base: string): string =>
  `.method public specialname rtspecialname instance void .ctor() { ldarg.0 call instance void ${base}::.ctor() ret }`;

/** The types that the rows use. */
export const DECLARATIONS = `
.class public sealed Wide extends [System.Runtime]System.Enum { .field public specialname rtspecialname uint32 value__ }
.class public Cell\`1<T> extends [System.Runtime]System.Object { .field public static !T Shared }
.class public sequential sealed Counter extends [System.Runtime]System.ValueType {
  .field public int32 Count
  .method public instance void Step() { ldarg.0 dup ldfld int32 Counter::Count ldc.i4.1 add stfld int32 Counter::Count ret }
}
.class public Animal extends [System.Runtime]System.Object {
  .field public initonly valuetype Counter Steps
  .field public initonly int32 Legs
  .field public int64 Age
  .field public valuetype Wide Kind
  .field public string Owner
  ${constructorOf('[System.Runtime]System.Object')}
  .method public hidebysig newslot virtual instance string Name(int32 n) { ldstr "animal" ret }
  .method public hidebysig newslot virtual instance valuetype Counter Tally() { .locals init (valuetype Counter c) ldloc.0 ret }
  .method public hidebysig newslot virtual specialname instance int64 get_Years() { ldarg.0 ldfld int64 Animal::Age ret }
  .method public hidebysig newslot virtual specialname instance void set_Years(int64 'value') { ldarg.0 ldarg.1 stfld int64 Animal::Age ret }
  .property instance int64 Years() { .get instance int64 Animal::get_Years() .set instance void Animal::set_Years(int64) }
  .method public instance string OwnName() { ldarg.0 ldc.i4.0 call instance string Animal::Name(int32) ret }
}
.class public Dog extends Animal {
  ${constructorOf('Animal')}
  .method public hidebysig virtual instance string Name(int32 n) { ldstr "dog" ret }
  .method public hidebysig virtual specialname instance int64 get_Years() { ldc.i8 7 ret }
  .method public hidebysig virtual specialname instance void set_Years(int64 'value') { ret }
  .property instance int64 Years() { .get instance int64 Dog::get_Years() .set instance void Dog::set_Years(int64) }
}
.class public sealed Puppy extends Dog {
  ${constructorOf('Dog')}
  .method public instance string Ancestor() { ldarg.0 ldc.i4.0 call instance string Animal::Name(int32) ret }
}
.class public abstract sealed Helpers extends [System.Runtime]System.Object {
  .method public static !!T Same<T>(!!T x) { ldarg.0 ret }
  .method public static int32 Twice(int32 x) { ldarg.0 ldc.i4.2 mul ret }
  .method public static char Swap(string& slot) { ldarg.0 ldstr "new" stind.ref ldc.i4.s 32 ret }
  .method public static object Cast<T>(object x) { ldarg.0 castclass !!T ret }
  .method public static object Test<T>(object x) { ldarg.0 call !!0 Helpers::Same<object>(!!0) isinst !!T ret }
}`;

const DOG = 'newobj instance void Dog::.ctor()';
const MAYBE_DOG = `ldarg.0 brtrue T ldnull br J T: ${DOG} J:`;
const SAME = 'call !!0 Helpers::Same<object>(!!0)';
const NULLABLE = 'valuetype [System.Runtime]System.Nullable`1<int32>';
const FUNC = 'class [System.Runtime]System.Func`2<int32, string>';
const STRINGS = 'ldc.i4.1 newarr string';

const on = (parameters: string[], result: string, code: string): Row => ({ parameters, result, code: `${code} ret` });
const marked = (row: Row): Row => ({ ...row, isMarked: true });

export const OBJECT_ROWS: readonly Row[] = [
  ...['castclass', 'isinst'].flatMap((opcode) =>
    ['int32', NULLABLE, 'string', 'uint32[]'].flatMap((type) => [
      on(['object'], 'object', `ldarg.0 ${opcode} ${type}`),
      on(['object'], 'bool', `ldarg.0 ${SAME} ${opcode} ${type} ldarg.0 ceq`),
      on(['object'], type, `ldarg.0 ${opcode} ${type} unbox.any ${type}`),
    ]),
  ),
  ...['Cast', 'Test'].flatMap((name) =>
    ['int32', 'string'].map((type) => on(['object'], 'object', `ldarg.0 call object Helpers::${name}<${type}>(object)`)),
  ),
  ...['int32', NULLABLE].map((type) => on(['object'], type, `ldarg.0 unbox ${type} ldobj ${type}`)),
  on(['int32'], 'object', 'ldarg.0 box uint8'),
  on(['int32'], 'object', 'ldarg.0 box Wide'),
  on(
    [],
    'int32',
    '.locals init (valuetype Counter c) ldloc.0 box Counter dup castclass Counter unbox Counter call instance void Counter::Step() unbox Counter ldfld int32 Counter::Count',
  ),
  marked(on(['object', 'object'], 'bool', 'ldarg.0 ldarg.1 cgt.un')),

  on(['object[]'], 'object', 'ldarg.0 ldc.i4.0 ldelema object ldind.ref'),
  on(['object[]'], 'object', 'ldarg.0 ldc.i4.0 readonly. ldelema object ldind.ref'),
  on(['object[]'], 'object', 'ldarg.0 ldc.i4.0 ldelema string ldind.ref'),
  on(['object[]'], 'int32', 'ldarg.0 ldc.i4.0 ldelema object pop ldc.i4.1'),
  on(['object[]'], 'int32', 'ldarg.0 ldc.i4.0 ldelema object ldnull stind.ref ldc.i4.1'),
  on(['object[]'], 'int32', 'ldarg.0 ldc.i4.0 ldelema object initobj object ldc.i4.1'),
  on(
    ['object[]'],
    'int32',
    'ldarg.0 ldc.i4.0 ldelema object dup ldind.ref ldstr "" call string [System.Runtime]System.String::Concat(object, object) stind.ref ldc.i4.1',
  ),
  on(['object[]'], 'bool', 'ldarg.0 ldc.i4.0 ldelema object ldnull constrained. object callvirt instance bool object::Equals(object)'),
  on([], 'object', `${STRINGS} ldc.i4.0 ldelema object ldind.ref`),
  on(['object'], 'int32', `${STRINGS} ldc.i4.0 ldarg.0 stelem.ref ldc.i4.1`),
  on(
    ['int8', 'int8'],
    'int32',
    'ldarg.0 ldarg.1 ldc.i4.3 ldc.i4.2 newobj instance void int32[,]::.ctor(int32, int32, int32, int32) ldc.i4.1 ldc.i4.4 call instance int32 int32[,]::Get(int32, int32)',
  ),
  on(
    ['int8'],
    'int32',
    'ldarg.0 dup ldc.i4.1 add starg 0 ldc.i4.2 ldarg.0 call int32 Helpers::Twice(int32) ldc.i4.2 newobj instance void int32[,]::.ctor(int32, int32, int32, int32) ldc.i4.1 callvirt instance int32 [System.Runtime]System.Array::GetLowerBound(int32)',
  ),
  marked(on(['int32'], 'native int', 'ldc.i4.1 newarr native int dup ldc.i4.0 ldarg.0 stelem.i ldc.i4.0 ldelem.i')),
  on(['uint8'], 'native int', 'ldc.i4.1 newarr native int dup ldc.i4.0 ldarg.0 stelem.i ldc.i4.0 ldelem.i'),
  on([], 'native int', 'ldc.i4.1 newarr native int dup ldc.i4.0 ldc.i4.m1 stelem.i ldc.i4.0 ldelem.i'),
  marked(on([], 'object', 'ldc.i4.5 ldc.i4.2 newobj instance void int32[5...]::.ctor(int32, int32)')),
  marked(on([], 'object', 'ldc.i4.2 ldc.i4.3 newobj instance void int32[][]::.ctor(int32, int32)')),

  on(
    [],
    'int32',
    `${DOG} dup ldflda valuetype Counter Animal::Steps call instance void Counter::Step() ldflda valuetype Counter Animal::Steps ldfld int32 Counter::Count`,
  ),
  on(['int32'], 'int32', `${DOG} dup ldarg.0 stfld int32 Animal::Legs ldfld int32 Animal::Legs`),
  on(
    ['int32'],
    'int32',
    `${DOG} dup ldflda valuetype Counter Animal::Steps ldarg.0 stfld int32 Counter::Count ldflda valuetype Counter Animal::Steps ldfld int32 Counter::Count`,
  ),
  on(
    [],
    'string',
    '.locals init (string s) ldstr "old" stloc.0 ldloca 0 ldloca 0 call char Helpers::Swap(string&) constrained. string callvirt instance string string::Trim(char)',
  ),
  on(['int32'], 'string', 'ldarga 0 constrained. int32 callvirt instance string object::ToString()'),

  on([], 'string', `${DOG} ldc.i4.0 call instance string Animal::Name(int32)`),
  on([], 'string', `${DOG} call instance string Animal::OwnName()`),
  on([], 'string', 'newobj instance void Puppy::.ctor() call instance string Puppy::Ancestor()'),
  on(['int64'], 'int64', `${DOG} dup ldarg.0 call instance void Animal::set_Years(int64) call instance int64 Animal::get_Years()`),
  on(['int32'], 'string', 'ldarg.0 box int32 call instance string object::ToString()'),
  on(
    [],
    'string',
    `${DOG} ldftn instance string Animal::Name(int32) newobj instance void ${FUNC}::.ctor(object, native int) ldc.i4.0 callvirt instance !1 ${FUNC}::Invoke(!0)`,
  ),
  marked(on([], 'valuetype Counter', `${DOG} call !!0 Helpers::Same<class Animal>(!!0) call instance valuetype Counter Animal::Tally()`)),

  ...['volatile.', 'unaligned. 1', 'unaligned. 1 volatile.'].flatMap((prefix) => [
    on(['int64'], 'int64', `${DOG} dup ldarg.0 ${prefix} stfld int64 Animal::Age ${prefix} ldfld int64 Animal::Age`),
    on(['int32'], 'int32', `${DOG} dup ldarg.0 ${prefix} stfld valuetype Wide Animal::Kind ${prefix} ldfld valuetype Wide Animal::Kind`),
    on(['int32'], 'int32', `${DOG} dup ldarg.0 ${prefix} stfld int32 Animal::Legs ${prefix} ldfld int32 Animal::Legs`),
    on([], 'string', `${DOG} dup ldstr "me" ${prefix} stfld string Animal::Owner ${prefix} ldfld string Animal::Owner`),
    on(['int32'], 'int32', `ldc.i4.8 localloc dup ldarg.0 ${prefix} stind.i2 ${prefix} ldind.u2`),
    on(['char'], 'int32', `ldarga 0 ${prefix} ldind.u2`),
    on(['int16*'], 'native int', `ldarga 0 ${prefix} ldind.i`),
  ]),
  marked(on([], 'valuetype Counter', `${DOG} volatile. ldfld valuetype Counter Animal::Steps`)),

  on(['int32'], 'int32', 'ldarg.0 tail. call int32 Helpers::Twice(int32)'),
  { parameters: ['int32'], result: 'int32', code: 'jmp int32 Helpers::Twice(int32)' },
  on(['int32'], 'int32', 'ldarg.0 ldftn int32 Helpers::Twice(int32) calli int32(int32)'),
  on(['int64'], 'int64', '.locals init (int64 x) ldloca 0 ldarga 0 cpobj int32 ldloc.0'),
  on(['int64'], 'int64', '.locals init (int64 x) ldloca 0 ldarga 0 ldc.i4.3 cpblk ldloc.0'),
  on(['int64', 'int32'], 'int64', 'ldarga 0 ldarg.1 ldc.i4.3 initblk ldarg.0'),
  on(['int64'], 'int64', 'ldarga 0 initobj int16 ldarg.0'),
  on(['float32'], 'int32', 'ldarga 0 ldind.i4'),
  on(['int32'], 'int32', 'ldarga 0 mkrefany int32 refanyval int32 ldind.i4'),
  on(['int32'], 'int32', 'ldarga 0 mkrefany uint32 refanyval int32 ldind.i4'),
  on([], 'int32', 'sizeof string sizeof Counter add sizeof native int add'),
  on(['int8'], 'native int', 'ldarg.0 conv.i newarr int32 ldlen'),
  on(['int8'], 'native int', 'ldarg.0 newarr int32 ldlen ldc.i4.3 sub'),
  on(['int8'], 'bool', 'ldarg.0 newarr int32 ldlen ldc.i4.m1 cgt'),
  on(['int8'], 'bool', 'ldarg.0 newarr int32 ldlen ldc.i8 5000000000 conv.i clt'),
  on(['int8'], 'float64', 'ldarg.0 newarr int32 ldlen conv.r.un'),
  on([], 'object', 'ldc.i4.m1 newarr int32'),
  on([], 'int32', 'ldnull ldlen conv.i4'),
  on([], 'int32', 'ldnull ldc.i4.0 ldelem.i4'),
  on([], 'int32', 'ldnull ldfld int32 Animal::Legs'),
  on([], 'int32', 'ldnull unbox.any int32'),
  on([], 'object', 'ldnull isinst string'),
  on(['int32'], 'int64', 'ldarg.0 box int32 unbox.any int64'),
  on(['int32'], 'int32', 'ldarg.0 box int32 unbox.any Wide'),
  on(['int32'], 'bool', 'ldarg.0 box int32 ldarg.0 box int32 ceq'),
  on(['int32'], 'int32', 'ldarg.0 box int32 dup unbox int32 ldc.i4.5 stind.i4 unbox.any int32'),
  on(['object'], 'object', 'ldarg.0 unbox.any string box string'),
  on(['object'], 'int32', 'ldarg.0 unbox.any int32 pop ldc.i4.1'),
  on(['object'], 'int32', 'ldarg.0 unbox int32 pop ldc.i4.1'),
  on(['object'], 'int32', 'ldarg.0 castclass string pop ldc.i4.1'),
  on(['object'], 'int32', 'ldarg.0 castclass int32 pop ldc.i4.1'),
  on(['object[]'], 'int32', 'ldarg.0 ldlen pop ldc.i4.1'),
  on(['object[]'], 'int32', 'ldarg.0 ldc.i4.1 ldelem.ref pop ldc.i4.1'),
  on(['int32', 'int32'], 'int32', 'ldarg.0 ldarg.1 div pop ldc.i4.1'),
  on(['int32', 'int32'], 'int32', 'ldarg.0 ldarg.1 add.ovf pop ldc.i4.1'),
  on(['int32'], 'int32', 'ldarg.0 conv.ovf.u1 pop ldc.i4.1'),
  on(['float64'], 'int32', 'ldarg.0 ckfinite pop ldc.i4.1'),
  on(['bool'], 'int32', `${MAYBE_DOG} ldfld int32 Animal::Legs pop ldc.i4.1`),
  on(['bool'], 'int32', `${MAYBE_DOG} ldflda int64 Animal::Age pop ldc.i4.1`),
  marked(on(['bool'], 'bool', `${MAYBE_DOG} ldvirtftn instance string Animal::Name(int32) pop ldc.i4.1`)),
  marked(on([], 'string', `${DOG} ldc.i4.0 ldftn instance string Animal::Name(int32) calli instance string(int32)`)),
  marked(on([], 'string', `${DOG} ldc.i4.0 ${DOG} ldvirtftn instance string Animal::Name(int32) calli instance string(int32)`)),
  marked(
    on(
      [],
      'string',
      `${DOG} newobj instance void Animal::.ctor() ldvirtftn instance string Animal::Name(int32) newobj instance void ${FUNC}::.ctor(object, native int) ldc.i4.0 callvirt instance !1 ${FUNC}::Invoke(!0)`,
    ),
  ),
  on(['int32'], 'int32', 'ldarga 0 conv.u ldfld int32 Counter::Count'),
  on(['int64'], 'int32', 'ldarga 0 ldc.i4.4 add ldind.i4'),
  on(['int64'], 'int32', 'ldc.i4.4 ldarga 0 add ldind.u1'),
  on(['int64'], 'native int', 'ldarga 0 ldc.i4.3 add ldarga 0 sub'),
  on(['int64'], 'bool', 'ldarga 0 ldc.i4.3 add ldarga 0 cgt.un'),
  on(['int32'], 'int32', 'ldc.i4.1 newarr int32 dup ldc.i4.0 ldarg.0 stelem.i4 ldc.i4.0 ldelema uint32 ldind.u4'),
  on(['int32'], 'int32', 'ldc.i4.1 newarr bool dup ldc.i4.0 ldarg.0 ldc.i4.1 and stelem.i1 ldc.i4.0 ldelem.i1'),
  on(['int32'], 'int32', '.locals init (uint8 b) ldarg.0 dup stloc.0 ldloc.0 add'),
  on(['float64'], 'float64', '.locals init (float32 f) ldarg.0 dup stloc.0 ldloc.0 add'),
  on(['uint8', 'int32'], 'int32', 'ldarg.0 ldarg.1 add starg 0 ldarg.0'),
  on(['int8', 'int32'], 'int32', 'ldarg.0 ldarg.1 div.un starg 0 ldarg.0'),
  on(['uint8', 'int32'], 'int32', 'ldarg.0 ldarg.1 add.ovf starg 0 ldarg.0'),
  on(['uint32', 'int32'], 'int32', 'ldarg.0 ldarg.1 div starg 0 ldarg.0'),
  on(['uint32'], 'int32', 'ldarg.0 ldc.i4.1 shr starg 0 ldarg.0'),
  on(['int32', 'native int'], 'int32', 'ldarg.0 ldarg.1 div starg 0 ldarg.0'),
  on(['float32', 'float64'], 'float64', 'ldarg.0 ldarg.1 mul starg 0 ldarg.0'),
  on(['int64', 'native int'], 'int64', 'ldarg.0 ldarg.1 ldc.i4.7 and shl'),
  on(['int32'], 'int32', 'ldarg.0 ldc.i4.0 cgt.un ldarg.0 ldc.i4.0 clt.un add'),
  on(['float64'], 'float64', 'ldarg.0 neg'),
  on([], 'float64', 'ldc.r8 0 neg'),
  on(
    ['int32'],
    'int32',
    '.locals init (int32 n) .try { .try { ldc.i4.1 ldarg.0 div pop leave E } fault { ldc.i4.5 stloc.0 endfinally } } catch object { pop leave E } E: ldloc.0',
  ),
  on(
    ['object'],
    'object',
    '.locals init (object o) .try { ldarg.0 throw } catch [System.Runtime]System.Exception { callvirt instance class [System.Runtime]System.Type object::GetType() stloc.0 leave E } E: ldloc.0',
  ),
  { parameters: [], result: 'int32', code: 'ldstr "text" throw' },
  marked(on([], 'int32', '.try { ldstr "text" throw } catch string { pop leave E } E: ldc.i4.1')),
];
