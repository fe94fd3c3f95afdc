import { isExtensionGrouping } from '../compiler/extension-blocks.ts';
import { Annotation, tupleLength } from '../csharp/annotations.ts';
import { LanguageVersion } from '../csharp/language.ts';
import { TYPE_KEYWORDS } from '../csharp/print/words.ts';
import { Kind, keyword, name, type Syntax, syntax } from '../csharp/syntax.ts';
import { type Signature, SignatureHeader } from '../metadata/signatures.ts';
import { Known } from '../symbols/known.ts';
import { type Type, TypeKind } from '../symbols/type.ts';
import { TypeDef, type TypeParameter } from '../symbols/type-def.ts';
import type { FileScope } from './file-scope.ts';

const CONVENTIONS = ['', 'Cdecl', 'Stdcall', 'Thiscall', 'Fastcall'];
const CONVENTION_PREFIX = 'System.Runtime.CompilerServices.CallConv';
const REF_MODIFIERS: Readonly<Record<string, string>> = {
  'System.Runtime.InteropServices.InAttribute': 'in',
  'System.Runtime.InteropServices.OutAttribute': 'out',
  'System.Runtime.CompilerServices.RequiresLocationAttribute': 'ref readonly',
};

export function keywordOf(scope: FileScope, type: Type, annotation: Annotation | null): Syntax | null {
  const { known } = type;
  if (known === Known.None) return null;
  let word = TYPE_KEYWORDS.get(known);
  if (annotation?.isDynamic && known === Known.Object) {
    if (scope.context.settings.raises('dynamic') && scope.isFreeWord('dynamic')) word = 'dynamic';
  } else if (known === Known.IntPtr || known === Known.UIntPtr) {
    const { settings, binder } = scope.context;
    const native = known === Known.IntPtr ? 'nint' : 'nuint';
    const isNative = settings.version >= LanguageVersion.CSharp9 && (annotation?.isNative || binder.isIntPtrNumeric);
    if (isNative && scope.isFreeWord(native)) word = native;
  }
  if (word === undefined) return null;
  const node = keyword(word);
  node.symbol = type.def;
  return node;
}

/** Call `FileScope.type` instead, which remembers the result. */
export function typeSyntax(scope: FileScope, type: Type, annotation: Annotation | null): Syntax {
  if (type.isByRef) return scope.type(type.element, annotation);
  const bare = annotation === Annotation.NULLABLE ? scope.type(type) : withoutQuestionMark(scope, type, annotation);
  return hasQuestionMark(scope, type, annotation) ? syntax(Kind.SuffixedType, [bare], '?') : bare;
}

function hasQuestionMark(scope: FileScope, type: Type, annotation: Annotation | null): boolean {
  if (annotation === null || !annotation.isNullable || type.isValueType || type.isPointer) return false;
  return scope.context.settings.version >= (type.isReferenceType ? LanguageVersion.CSharp8 : LanguageVersion.CSharp9);
}

function withoutQuestionMark(scope: FileScope, type: Type, annotation: Annotation | null): Syntax {
  if (type.def !== null) return keywordOf(scope, type, annotation) ?? namedOrShorthand(scope, type, annotation);
  if (type.parameter !== null) {
    const parameter = asDeclared(type.parameter);
    return name(scope.typeIdentifier(parameter.name), parameter);
  }
  if (type.kind === TypeKind.Array) return arraySyntax(scope, type, annotation);
  if (type.kind === TypeKind.Null) return keyword('object');
  scope.usedUnsafe = true;
  if (type.signature !== null) return functionPointerSyntax(scope, type.signature, annotation);
  return syntax(Kind.SuffixedType, [scope.type(type.element, annotation?.kids[0] ?? null)], '*');
}

/** A nested type repeats the outer type's parameters, and other compilers may rename them. Those of an extension block are named inside. */
function asDeclared(parameter: TypeParameter): TypeParameter {
  const around = parameter.owner instanceof TypeDef ? parameter.owner.declaring : null;
  const outer = around && !isExtensionGrouping(around) ? around.type.args[parameter.index]?.parameter : null;
  return outer ? asDeclared(outer) : parameter;
}

function namedOrShorthand(scope: FileScope, type: Type, annotation: Annotation | null): Syntax {
  if (type.known === Known.Nullable && type.args[0].known !== Known.Nullable) {
    return syntax(Kind.SuffixedType, [withoutQuestionMark(scope, type.args[0], annotation?.kids[0] ?? null)], '?');
  }
  const length = tupleLength(type);
  if (length < 2 || !scope.context.settings.raises('tuples')) return scope.namedType(type, annotation);
  const elements: Syntax[] = [];
  for (let rest = type, i = 0; i < length; i++) {
    if (i > 0 && i % 7 === 0) rest = rest.args[7];
    const element = scope.type(rest.args[i % 7], annotation?.tupleElement(i) ?? null);
    const elementName = annotation?.names?.[i];
    elements.push(elementName ? syntax(Kind.Declaration, [element, name(scope.identifier(elementName))]) : element);
  }
  return syntax(Kind.Tuple, elements);
}

/** Rank specifiers read from the outermost array inwards, and a `?` starts the count afresh. */
function arraySyntax(scope: FileScope, array: Type, arrayAnnotation: Annotation | null): Syntax {
  const suffixes: string[] = [];
  let type = array;
  let annotation = arrayAnnotation;
  do {
    suffixes.push(type.rankSuffix);
    type = type.element;
    annotation = annotation?.kids[0] ?? null;
  } while (type.kind === TypeKind.Array && !hasQuestionMark(scope, type, annotation));
  let node = scope.type(type, annotation);
  for (const suffix of suffixes) node = syntax(Kind.SuffixedType, [node], suffix);
  return node;
}

function functionPointerSyntax(scope: FileScope, signature: Signature<Type>, annotation: Annotation | null): Syntax {
  const modifiersAt = (position: number): string[] =>
    signature.modifiers
      .filter((modifier) => modifier.position === position)
      .map((modifier) => scope.context.system.main.typeNameAt(modifier.token));
  const part = (type: Type, position: number): Syntax => {
    const node = scope.type(type, annotation?.kids[position + 1] ?? null);
    if (!type.isByRef) return node;
    const word = modifiersAt(position).flatMap((modifier) => REF_MODIFIERS[modifier] ?? [])[0] ?? 'ref';
    return syntax(Kind.ModifiedType, [node], position < 0 && word === 'in' ? 'ref readonly' : word);
  };
  const code = signature.header & SignatureHeader.ConventionMask;
  const conventions =
    code === SignatureHeader.Unmanaged
      ? modifiersAt(-1)
          .filter((modifier) => modifier.startsWith(CONVENTION_PREFIX))
          .map((modifier) => scope.identifier(modifier.slice(CONVENTION_PREFIX.length)))
          .join(', ')
      : CONVENTIONS[code];
  const text = conventions ? `unmanaged[${conventions}]` : code === SignatureHeader.Unmanaged ? 'unmanaged' : '';
  return syntax(Kind.FunctionPointerType, [...signature.parameterTypes.map(part), part(signature.returnType, -1)], text);
}
