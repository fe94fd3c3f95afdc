// The flags in metadata tables, as the enums of System.Reflection print them. Where an enum has two names for a value, it prints this one.

import { Col } from '../metadata/schema.ts';
import { ElementType } from '../metadata/signatures.ts';

const TYPE = `0=NotPublic 1=Public 2=NestedPublic 3=NestedPrivate 4=NestedFamily 5=NestedAssembly 6=NestedFamANDAssem 7=NestedFamORAssem
  8=SequentialLayout 10=ExplicitLayout 18=LayoutMask 20=ClassSemanticsMask 80=Abstract 100=Sealed 400=SpecialName 800=RTSpecialName
  1000=Import 2000=Serializable 4000=WindowsRuntime 10000=UnicodeClass 20000=AutoClass 30000=CustomFormatClass 40000=HasSecurity
  100000=BeforeFieldInit`;
const MEMBER = '0=PrivateScope 1=Private 2=FamANDAssem 3=Assembly 4=Family 5=FamORAssem 6=Public 10=Static';
const ASSEMBLY = '1=PublicKey 100=Retargetable 200=WindowsRuntime 4000=DisableJitCompileOptimizer 8000=EnableJitCompileTracking';

/** Each is `hex=Name`, in rising order. */
const FLAGS: Readonly<Partial<Record<Col, string>>> = {
  [Col.TypeDefFlags]: TYPE,
  [Col.ExportedTypeFlags]: TYPE,
  [Col.FieldFlags]: `${MEMBER} 20=InitOnly 40=Literal 80=NotSerialized 100=HasFieldRVA 200=SpecialName 400=RTSpecialName
    1000=HasFieldMarshal 2000=PinvokeImpl 8000=HasDefault`,
  [Col.MethodDefFlags]: `${MEMBER} 20=Final 40=Virtual 80=HideBySig 100=VtableLayoutMask 200=CheckAccessOnOverride 400=Abstract
    800=SpecialName 1000=RTSpecialName 2000=PinvokeImpl 4000=HasSecurity 8000=RequireSecObject`,
  [Col.MethodDefImplFlags]: `0=IL 1=Native 2=OPTIL 3=CodeTypeMask 4=ManagedMask 8=NoInlining 10=ForwardRef 20=Synchronized
    40=NoOptimization 80=PreserveSig 100=AggressiveInlining 200=AggressiveOptimization 1000=InternalCall 2000=Async`,
  [Col.ParamFlags]: '0=None 1=In 2=Out 4=Lcid 8=Retval 10=Optional 1000=HasDefault 2000=HasFieldMarshal',
  [Col.EventFlags]: '0=None 200=SpecialName 400=RTSpecialName',
  [Col.PropertyFlags]: '0=None 200=SpecialName 400=RTSpecialName 1000=HasDefault',
  [Col.MethodSemanticsSemantics]: '1=Setter 2=Getter 4=Other 8=Adder 10=Remover 20=Raiser',
  [Col.ImplMapFlags]: `0=None 1=ExactSpelling 2=CharSetAnsi 4=CharSetUnicode 6=CharSetMask 10=BestFitMappingEnable 20=BestFitMappingDisable
    40=SetLastError 100=CallingConventionWinApi 200=CallingConventionCDecl 300=CallingConventionStdCall 400=CallingConventionThisCall
    500=CallingConventionFastCall 1000=ThrowOnUnmappableCharEnable 2000=ThrowOnUnmappableCharDisable`,
  [Col.AssemblyHashAlgorithm]: '0=None 8003=MD5 8004=Sha1 800c=Sha256 800d=Sha384 800e=Sha512',
  [Col.AssemblyFlags]: ASSEMBLY,
  [Col.AssemblyRefFlags]: ASSEMBLY,
  [Col.DeclSecurityAction]: `0=None 2=Demand 3=Assert 4=Deny 5=PermitOnly 6=LinkDemand 7=InheritanceDemand 8=RequestMinimum
    9=RequestOptional a=RequestRefuse`,
  [Col.ManifestResourceFlags]: '1=Public 2=Private',
  [Col.GenericParamFlags]: `0=None 1=Covariant 2=Contravariant 4=ReferenceTypeConstraint 8=NotNullableValueTypeConstraint
    10=DefaultConstructorConstraint 20=AllowByRefLike`,
  [Col.LocalVariableAttributes]: '0=None 1=DebuggerHidden',
};
/** These enums are not sets of flags, so they name only whole values. */
const PLAIN = [Col.MethodDefImplFlags, Col.AssemblyHashAlgorithm, Col.DeclSecurityAction];

const texts = new Map<string, string>();

function spell(column: Col, value: number): string {
  const flags = [...(FLAGS[column] ?? '').matchAll(/(\w+)=(\w+)/g)].map(([, hex, name]) => ({ bits: Number.parseInt(hex, 16), name }));
  const exact = flags.find(({ bits }) => bits === value);
  if (exact || value === 0 || PLAIN.includes(column)) return exact?.name ?? `${value}`;
  const names: string[] = [];
  let left = value;
  for (const { bits, name } of flags.reverse()) {
    if (bits === 0 || (left & bits) !== bits) continue;
    left -= bits;
    names.unshift(name);
  }
  return left === 0 ? names.join(', ') : `${value}`;
}

/** The number itself for a column that holds no flags, or for a value with a bit that has no name. */
export function flagsText(column: Col, value: number): string {
  if (column === Col.ConstantType) return value === ElementType.Class ? 'NullReference' : (ElementType[value] ?? `${value}`);
  if (FLAGS[column] === undefined) return `${value}`;
  const key = `${column} ${value}`;
  const text = texts.get(key) ?? spell(column, value);
  texts.set(key, text);
  return text;
}
