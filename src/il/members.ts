// .field, .method, .property and .event, with the type parameters that methods and types share.

import { FieldFlags, MethodFlags, MethodImplFlags, ParamFlags, Semantics } from '../metadata/flags.ts';
import { readMethodBody } from '../metadata/method-body.ts';
import { Col, makeToken, rowOf, Table, tableOf } from '../metadata/schema.ts';
import { type Signature, SignatureHeader } from '../metadata/signatures.ts';
import { hexNumber } from '../metadata/tables.ts';
import { BodyWriter } from './body.ts';
import { dataLabel } from './field-data.ts';
import { associationWords, fieldWords, implementationWords, methodWords, pinvokeWords, typeParameterWords } from './keywords.ts';
import { constantLiteral, dottedName, quoted, simpleName } from './literals.ts';
import { marshalClause } from './marshal.ts';
import type { Output } from './output.ts';
import { callingConvention, parameterList } from './references.ts';
import { type ListingState, Writer } from './writer.ts';

const ACCESSORS: Readonly<Partial<Record<number, string>>> = {
  [Semantics.Getter]: '.get ',
  [Semantics.Setter]: '.set ',
  [Semantics.Adder]: '.addon ',
  [Semantics.Remover]: '.removeon ',
  [Semantics.Raiser]: '.fire ',
};
/** Parameters beyond this length go on a line each. */
const MAX_PARAMETERS_WIDTH = 80;
const WORDLESS_PARAM_FLAGS = 0xc;

function parameterWords(flags: number): string {
  // ILAsm reads `[n]` as the flags n + 1.
  if (flags & WORDLESS_PARAM_FLAGS) return `[${(flags & 0x1f) - 1}] `;
  return (flags & ParamFlags.In ? '[in] ' : '') + (flags & ParamFlags.Out ? '[out] ' : '') + (flags & ParamFlags.Optional ? '[opt] ' : '');
}

/** The declaring type's parameters must be in scope. */
export class MemberWriter extends Writer {
  private readonly bodies: BodyWriter;

  constructor(state: ListingState, out: Output) {
    super(state, out);
    this.bodies = new BodyWriter(this.md, this.references, out, state.pdb);
  }

  readonly member = (token: number): void => {
    const table = tableOf(token);
    if (table === Table.MethodDef) this.method(token);
    else if (table === Table.Field) this.field(token);
    else if (table === Table.Property) this.property(token);
    else this.event(token);
  };

  readonly bodyAlone = (token: number): void => {
    this.references.enter(token);
    const signature = this.references.declaredSignature(Col.MethodDefSignature, rowOf(token));
    this.body(token, signature, this.parameterRows(token, signature));
  };

  protected typeParameters(rows: readonly number[]): string {
    if (rows.length === 0) return '';
    const { md } = this;
    const parameters = rows.map((row) => {
      const constraints = this.constraintRows(row).map((constraint) => this.constraintType(constraint));
      const words = typeParameterWords(md.get(Col.GenericParamFlags, row)).replace(/^([+-]) $/, '$1');
      return `${words}${constraints.length > 0 ? `(${constraints.join(', ')}) ` : ''}${dottedName(md.string(Col.GenericParamName, row))}`;
    });
    return `<${parameters.join(', ')}>`;
  }

  /** Must follow the owner's own attributes, since each `.param` claims those after it. */
  protected typeParameterAttributes(rows: readonly number[], ofMethod: boolean): void {
    for (let i = 0; i < rows.length; i++) {
      const name = this.references.parameterName(i, ofMethod) || `[${i + 1}]`;
      this.attributesUnder(`.param type ${name}`, makeToken(Table.GenericParam, rows[i]));
      for (const row of this.constraintRows(rows[i])) {
        this.attributesUnder(`.param constraint ${name}, ${this.constraintType(row)}`, makeToken(Table.GenericParamConstraint, row));
      }
    }
  }

  private constraintRows(parameter: number): readonly number[] {
    return this.md.rowsWhere(Col.GenericParamConstraintOwner, makeToken(Table.GenericParam, parameter));
  }

  /** ILAsm adds a second constraint for a `.param constraint` that goes by `!T`, but matches one that goes by `!0`. */
  private constraintType(row: number): string {
    const type = this.md.token(Col.GenericParamConstraintType, row);
    const hasAttributes = this.attributeRows(makeToken(Table.GenericParamConstraint, row)).length > 0;
    return hasAttributes ? this.references.numberedType(type) : this.references.type(type);
  }

  private attributesUnder(head: string, token: number): void {
    const rows = this.attributeRows(token);
    if (rows.length > 0) this.out.line(head);
    this.indentedAttributes(rows);
  }

  private indentedAttributes(rows: readonly number[]): void {
    for (let i = 0; i < rows.length; i++) this.attribute(rows[i], '  .custom ');
  }

  private initializer(token: number): string {
    const row = this.md.rowWhere(Col.ConstantParent, token);
    return row === 0 ? '' : ` = ${constantLiteral(this.md.blob(Col.ConstantValue, row), this.md.get(Col.ConstantType, row) & 0xff)}`;
  }

  private field(token: number): void {
    const { md, references } = this;
    const flags = md.get(Col.FieldFlags, rowOf(token));
    const layout = md.rowWhere(Col.FieldLayoutField, token);
    const data = flags & FieldFlags.HasRva ? md.rowWhere(Col.FieldRvaField, token) : 0;
    const offset = layout ? `[${md.get(Col.FieldLayoutOffset, layout)}] ` : '';
    const type = references.declaredSignature(Col.FieldSignature, rowOf(token)).returnType;
    const head = `.field ${offset}${fieldWords(flags)}${marshalClause(md, token)}${type} `;
    const tail = (data ? ` at ${dataLabel(md.get(Col.FieldRvaRva, data))}` : '') + this.initializer(token);
    this.out.tokenLine('declaration', token, head, references.memberName(token), tail);
    this.indentedAttributes(this.attributeRows(token));
    if (data) this.state.fieldData.write(this.out, data);
  }

  private method(token: number): void {
    const { md, references, out } = this;
    const row = rowOf(token);
    const typeParameters = references.enter(token);
    const flags = md.get(Col.MethodDefFlags, row);
    const signature = references.declaredSignature(Col.MethodDefSignature, row);
    const parameterRows = this.parameterRows(token, signature);
    const words = methodWords(flags) + (flags & MethodFlags.PInvoke ? this.pinvoke(token) : '');
    const head = `.method ${words}${callingConvention(signature.header)}${this.parameter(signature.returnType, parameterRows[0], false)} `;
    const implementation = implementationWords(md.get(Col.MethodDefImplFlags, row)).trimEnd();
    const name = references.memberName(token);
    const tail = `${this.typeParameters(typeParameters)}(${this.parameters(signature, parameterRows)}) ${implementation}`;
    out.tokenLine('declaration', token, head, name, tail);
    out.open();
    if (token === this.state.file.cli.entryPoint) out.line('.entrypoint');
    this.attributes(token);
    if (flags & MethodFlags.HasSecurity) this.permissions(token);
    this.overrides(token);
    this.typeParameterAttributes(typeParameters, true);
    for (let i = 0; i < parameterRows.length; i++) {
      if (parameterRows[i] === 0) continue;
      const parameter = makeToken(Table.Param, parameterRows[i]);
      const value = md.get(Col.ParamFlags, parameterRows[i]) & ParamFlags.HasDefault ? this.initializer(parameter) : '';
      const attributes = this.attributeRows(parameter);
      if (value !== '' || attributes.length > 0) out.line(`.param [${i}]${value}`);
      this.indentedAttributes(attributes);
    }
    this.body(token, signature, parameterRows);
    out.close(`end of method ${name}`);
  }

  private body(token: number, signature: Signature<string>, parameterRows: readonly number[]): void {
    const { md } = this;
    const rva = md.get(Col.MethodDefRva, rowOf(token));
    if (rva === 0) return;
    if (md.get(Col.MethodDefImplFlags, rowOf(token)) & MethodImplFlags.CodeTypeMask) {
      this.out.line(`// Native code at ${hexNumber(rva)}`);
      return;
    }
    const hasImplicitThis = (signature.header & (SignatureHeader.HasThis | SignatureHeader.ExplicitThis)) === SignatureHeader.HasThis;
    this.bodies.write(
      token,
      readMethodBody(this.state.file.image, rva),
      hasImplicitThis ? parameterRows.with(0, 0) : parameterRows.slice(1),
    );
  }

  private parameterRows(method: number, signature: Signature<string>): number[] {
    return this.md.parameterRows(rowOf(method), signature.parameterTypes.length);
  }

  private parameters({ parameterTypes }: Signature<string>, rows: readonly number[]): string {
    if (parameterTypes.length === 0) return '';
    const parameters = parameterTypes.map((type, i) => this.parameter(type, rows[i + 1], true));
    const inOneLine = parameters.join(', ');
    if (parameters.length === 1 || inOneLine.length <= MAX_PARAMETERS_WIDTH) return inOneLine;
    const lineBreak = `\n${this.out.indent}    `;
    return lineBreak + parameters.join(`,${lineBreak}`);
  }

  private parameter(type: string, row: number, isNamed: boolean): string {
    if (row === 0) return type;
    const flags = this.md.get(Col.ParamFlags, row);
    const marshal = flags & ParamFlags.HasMarshal ? ` ${marshalClause(this.md, makeToken(Table.Param, row))}`.trimEnd() : '';
    const name = isNamed ? this.md.passingString(Col.ParamName, row) : '';
    return parameterWords(flags) + type + marshal + (name ? ` ${simpleName(name)}` : '');
  }

  private pinvoke(method: number): string {
    const { md } = this;
    const row = md.rowWhere(Col.ImplMapMember, method);
    const scope = row && md.get(Col.ImplMapImportScope, row);
    if (scope === 0) return 'pinvokeimpl() ';
    const entry = md.string(Col.ImplMapImportName, row);
    const alias = entry === md.string(Col.MethodDefName, rowOf(method)) ? '' : `as ${quoted(entry, '"')} `;
    const target = `${quoted(md.string(Col.ModuleRefName, scope), '"')} ${alias}${pinvokeWords(md.get(Col.ImplMapFlags, row))}`;
    return `pinvokeimpl(${target.trimEnd()}) `;
  }

  private overrides(method: number): void {
    const { md, references } = this;
    const rows = md.rowsWhere(Col.MethodImplBody, method);
    for (let i = 0; i < rows.length; i++) {
      if (md.token(Col.MethodImplClass, rows[i]) !== references.declaringType(method)) continue;
      const declaration = md.token(Col.MethodImplDeclaration, rows[i]);
      this.out.tokenLine('reference', declaration, '.override method ', references.text(declaration));
    }
  }

  private property(token: number): void {
    const row = rowOf(token);
    const signature = this.references.declaredSignature(Col.PropertySignature, row);
    const words = associationWords(this.md.get(Col.PropertyFlags, row)) + callingConvention(signature.header);
    const name = dottedName(this.md.passingString(Col.PropertyName, row));
    this.out.tokenLine(
      'declaration',
      token,
      `.property ${words}${signature.returnType} `,
      name,
      parameterList(signature) + this.initializer(token),
    );
    this.accessors(token);
  }

  private event(token: number): void {
    const row = rowOf(token);
    const type = this.md.token(Col.EventType, row);
    const head = `.event ${associationWords(this.md.get(Col.EventFlags, row))}${type ? `${this.references.type(type)} ` : ''}`;
    this.out.tokenLine('declaration', token, head, dottedName(this.md.string(Col.EventName, row)));
    this.accessors(token);
  }

  private accessors(token: number): void {
    const { md, out } = this;
    out.open();
    this.attributes(token);
    for (const row of md.rowsWhere(Col.MethodSemanticsAssociation, token)) {
      const method = md.token(Col.MethodSemanticsMethod, row);
      out.tokenLine('reference', method, ACCESSORS[md.get(Col.MethodSemanticsSemantics, row)] ?? '.other ', this.references.text(method));
    }
    out.close();
  }
}
