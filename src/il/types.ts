// .class, with its members and the types nested in it.

import { Col, makeToken, rowOf, Table, tableOf } from '../metadata/schema.ts';
import { typeWords } from './keywords.ts';
import { MemberWriter } from './members.ts';
import { GLOBAL_TYPE } from './references.ts';

export class TypeWriter extends MemberWriter {
  readonly type = (token: number): void => {
    const { md, references, out } = this;
    const row = rowOf(token);
    const typeParameters = references.enter(token);
    if (token === GLOBAL_TYPE && this.attributeRows(token).length + this.nestedTypes(token).length === 0) {
      this.members(token);
      return;
    }

    const name = references.fullName(Col.TypeDefNamespace, Col.TypeDefName, row);
    out.tokenLine('declaration', token, `.class ${typeWords(md.get(Col.TypeDefFlags, row))}`, name, this.typeParameters(typeParameters));
    const base = md.token(Col.TypeDefExtends, row);
    if (base) out.tokenLine('reference', base, '  extends ', references.type(base));
    const interfaces = md.rowsWhere(Col.InterfaceImplClass, token);
    for (const [i, implemented] of interfaces.entries()) {
      const type = md.token(Col.InterfaceImplInterface, implemented);
      out.tokenLine(
        'reference',
        type,
        i === 0 ? '  implements ' : '             ',
        references.type(type),
        i + 1 < interfaces.length ? ',' : '',
      );
    }

    out.open();
    const bodyStart = out.length;
    this.attributes(token);
    this.permissions(token);
    // After a `.param`, ILAsm would search that parameter for the interface, and never stop.
    for (const implemented of interfaces) this.interfaceAttributes(implemented);
    this.typeParameterAttributes(typeParameters, false);
    this.layout(token);
    this.foreignOverrides(token);
    this.members(token, bodyStart);
    out.close(`end of class ${name}`);
  };

  /** A blank line goes before each part, unless nothing has been written since `bodyStart`. */
  private members(type: number, bodyStart = this.out.length): void {
    const { md, out } = this;
    const write = (table: Table, rows: readonly number[]): void => {
      for (let i = 0; i < rows.length; i++) {
        if (out.length > bodyStart && (i === 0 || table !== Table.Field)) out.blankLine();
        this.guarded(makeToken(table, rows[i]), table === Table.TypeDef ? this.type : this.member);
      }
    };
    const mapped = (parent: Col, list: Col): number[] => {
      const map = md.rowWhere(parent, type);
      return map ? md.list(list, map) : [];
    };
    write(Table.Field, md.list(Col.TypeDefFieldList, rowOf(type)));
    write(Table.MethodDef, md.list(Col.TypeDefMethodList, rowOf(type)));
    write(Table.Event, mapped(Col.EventMapParent, Col.EventMapEventList));
    write(Table.Property, mapped(Col.PropertyMapParent, Col.PropertyMapPropertyList));
    write(Table.TypeDef, this.nestedTypes(type));
  }

  private nestedTypes(type: number): number[] {
    const { md } = this;
    const rows = md.rowsWhere(Col.NestedClassEnclosing, type).map((link) => md.get(Col.NestedClassNested, link));
    return [...new Set(rows)].filter((row) => md.enclosingType(row) === rowOf(type));
  }

  private interfaceAttributes(implemented: number): void {
    for (const row of this.attributeRows(makeToken(Table.InterfaceImpl, implemented))) {
      this.out.line(`.interfaceimpl type ${this.references.type(this.md.token(Col.InterfaceImplInterface, implemented))}`);
      this.attribute(row, '  .custom ');
    }
  }

  private layout(type: number): void {
    const row = this.md.rowWhere(Col.ClassLayoutParent, type);
    if (row === 0) return;
    this.out.line(`.pack ${this.md.get(Col.ClassLayoutPackingSize, row)}`);
    this.out.line(`.size ${this.md.get(Col.ClassLayoutClassSize, row)}`);
  }

  /** Overrides whose body is not one of the type's own methods. */
  private foreignOverrides(type: number): void {
    const { md, references } = this;
    for (const row of md.rowsWhere(Col.MethodImplClass, type)) {
      const body = md.token(Col.MethodImplBody, row);
      if (tableOf(body) === Table.MethodDef && references.declaringType(body) === type) continue;
      this.out.line(`.override method ${references.text(md.token(Col.MethodImplDeclaration, row))} with method ${references.text(body)}`);
    }
  }
}
