// ILAsm's reserved words, and the words for each kind of flags.

import { FieldFlags, GenericParamFlags, MethodFlags, MethodImplFlags, TypeFlags } from '../metadata/flags.ts';
import { mnemonic, Opcode } from '../metadata/opcodes.ts';

const WORDS = `abstract aggressiveinlining aggressiveoptimization algorithm alignment amd64 ansi any arm arm64 array as assembly assert async
at auto autochar beforefieldinit bestfit blob blob_object bool brinst brinst.s brnull brnull.s brzero brzero.s bstr byreflike bytearray
byvalstr callconv callmostderived carray catch cdecl cf char charmaperror cil class clsid codelabel constraint currency custom date decimal
default demand deny endfault endmac enum error explicit extended extends extern false famandassem family famorassem fastcall fault field
filetime filter final finally fixed flags float float32 float64 forwarder forwardref fromunmanaged handler hidebysig hresult ia64 idispatch
iidparam il illegal implements import in inheritcheck init initonly instance int int16 int32 int64 int8 interface internalcall iunknown
lasterr lcid ldc.i4.M1 ldelem.any ldelem.u8 ldind.u8 legacy library linkcheck literal lpstr lpstruct lptstr lpvoid lpwstr managed marshal
mdtoken method modopt modreq native nested newslot noappdomain noinlining nomachine nomangle nometadata noncasdemand noncasinheritance
noncaslinkdemand nooptimization noplatform noprocess notserialized null nullref object objectref off on opt optil out permitonly pinned
pinvokeimpl prefix1 prefix2 prefix3 prefix4 prefix5 prefix6 prefix7 prefixref prejitdeny prejitgrant preservesig private privatescope
property public record refany reqmin reqopt reqrefuse reqsecobj request retainappdomain retargetable retval rtspecialname runtime safearray
sealed sequential serializable specialname static stdcall stelem.any storage stored_object stream streamed_object strict string struct
synchronized syschar sysstring tbstr thiscall tls to true type typedref uint uint16 uint32 uint64 uint8 unicode unmanaged unmanagedexp
unsigned unused userdefined value valuetype vararg variant vector virtual void wchar winapi windowsruntime with x86`;

const SMALL_A = 0x61;

let reserved: Set<string> | null = null;

export function isReserved(name: string): boolean {
  // Most names start with a capital or an underscore, and no reserved word does.
  if (name.charCodeAt(0) < SMALL_A) return false;
  reserved ??= new Set([
    ...WORDS.split(/\s/),
    ...Object.values(Opcode).flatMap((code) => (typeof code === 'number' ? mnemonic(code) : [])),
  ]);
  return reserved.has(name);
}

/** A word applies when the bits under `mask`, which defaults to `value`, equal `value`. */
type FlagWord = readonly [word: string, value: number, mask?: number];

function choices(mask: number, words: readonly string[]): FlagWord[] {
  const step = mask & -mask;
  return words.flatMap((word, i) => (word ? [[word, i * step, mask] as const] : []));
}

/** Each word is followed by a space. ILAsm sets the `implied` bits itself; any others without a word need the `flags(n)` form. */
function speller(words: readonly FlagWord[], implied = 0): (flags: number) => string {
  const cache = new Map<number, string>();
  return (flags) => {
    let text = cache.get(flags);
    if (text === undefined) {
      const present = words.filter(([, value, mask = value]) => (flags & mask) === value);
      const unspelled = present.reduce((left, [, value]) => left & ~value, flags & ~implied);
      text = (unspelled ? `flags(0x${flags.toString(16)}) ` : '') + present.map(([word]) => `${word} `).join('');
      cache.set(flags, text);
    }
    return text;
  };
}

const MEMBER_ACCESS = choices(7, ['privatescope', 'private', 'famandassem', 'assembly', 'family', 'famorassem', 'public']);
const NESTED = ['public', 'private', 'family', 'assembly', 'famandassem', 'famorassem'].map((word) => `nested ${word}`);

export const typeWords = speller(
  [
    ['interface', TypeFlags.Interface],
    ...choices(TypeFlags.VisibilityMask, ['private', 'public', ...NESTED]),
    ...choices(TypeFlags.LayoutMask, ['auto', 'sequential', 'explicit']),
    ...choices(TypeFlags.StringFormatMask, ['ansi', 'unicode', 'autochar']),
    ['abstract', TypeFlags.Abstract],
    ['sealed', TypeFlags.Sealed],
    ['specialname', TypeFlags.SpecialName],
    ['rtspecialname', TypeFlags.RuntimeSpecialName],
    ['import', TypeFlags.Import],
    ['serializable', TypeFlags.Serializable],
    ['windowsruntime', TypeFlags.WindowsRuntime],
    ['beforefieldinit', TypeFlags.BeforeFieldInit],
  ],
  TypeFlags.HasSecurity,
);

export const exportedTypeWords = speller(
  [['forwarder', TypeFlags.Forwarder], ...choices(TypeFlags.VisibilityMask, ['', 'public', ...NESTED])],
  -1,
);

export const fieldWords = speller(
  [
    ...MEMBER_ACCESS,
    ['static', FieldFlags.Static],
    ['initonly', FieldFlags.InitOnly],
    ['literal', FieldFlags.Literal],
    ['notserialized', FieldFlags.NotSerialized],
    ['specialname', FieldFlags.SpecialName],
    ['rtspecialname', FieldFlags.RuntimeSpecialName],
  ],
  FieldFlags.HasRva | FieldFlags.HasMarshal | FieldFlags.HasDefault,
);

export const methodWords = speller(
  [
    ...MEMBER_ACCESS,
    ['final', MethodFlags.Final],
    ['hidebysig', MethodFlags.HideBySig],
    ['specialname', MethodFlags.SpecialName],
    ['rtspecialname', MethodFlags.RuntimeSpecialName],
    ['newslot', MethodFlags.NewSlot],
    ['strict', MethodFlags.Strict],
    ['abstract', MethodFlags.Abstract],
    ['virtual', MethodFlags.Virtual],
    ['static', MethodFlags.Static],
    ['unmanagedexp', MethodFlags.UnmanagedExport],
    ['reqsecobj', MethodFlags.RequireSecObject],
  ],
  MethodFlags.PInvoke | MethodFlags.HasSecurity,
);

export const implementationWords = speller([
  ...choices(MethodImplFlags.CodeTypeMask, ['cil', 'native', 'optil', 'runtime']),
  ...choices(MethodImplFlags.Unmanaged, ['managed', 'unmanaged']),
  ['forwardref', MethodImplFlags.ForwardRef],
  ['preservesig', MethodImplFlags.PreserveSig],
  ['internalcall', MethodImplFlags.InternalCall],
  ['synchronized', MethodImplFlags.Synchronized],
  ['noinlining', MethodImplFlags.NoInlining],
  ['nooptimization', MethodImplFlags.NoOptimization],
  ['aggressiveinlining', MethodImplFlags.AggressiveInlining],
  ['aggressiveoptimization', MethodImplFlags.AggressiveOptimization],
]);

export const pinvokeWords = speller([
  ['nomangle', 0x1],
  ...choices(0x6, ['', 'ansi', 'unicode', 'autochar']),
  ['lasterr', 0x40],
  ...choices(0x700, ['', 'winapi', 'cdecl', 'stdcall', 'thiscall', 'fastcall']),
  ...choices(0x30, ['', 'bestfit:on', 'bestfit:off']),
  ...choices(0x3000, ['', 'charmaperror:on', 'charmaperror:off']),
]);

export const typeParameterWords = speller([
  ['+', GenericParamFlags.Covariant],
  ['-', GenericParamFlags.Contravariant],
  ['class', GenericParamFlags.ReferenceType],
  ['valuetype', GenericParamFlags.ValueType],
  ['byreflike', GenericParamFlags.AllowByRefLike],
  ['.ctor', GenericParamFlags.DefaultConstructor],
]);

/** Of properties and events. */
export const associationWords = speller(
  [
    ['specialname', 0x200],
    ['rtspecialname', 0x400],
  ],
  -1,
);

export const assemblyWords = speller(
  [
    ['retargetable', 0x100],
    ['windowsruntime', 0x200, 0xe00],
    ...choices(0x70, ['', 'cil', 'x86', '', 'amd64', 'arm', 'arm64', 'noplatform']),
  ],
  -1,
);

/** By their value in the DeclSecurity table, from 1. */
export const SECURITY_ACTIONS = `request demand assert deny permitonly linkcheck inheritcheck reqmin reqopt reqrefuse prejitgrant prejitdeny
noncasdemand noncaslinkdemand noncasinheritance`.split(/\s/);
