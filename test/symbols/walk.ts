import { InstructionReader } from '../../src/metadata/method-body.ts';
import { OperandKind } from '../../src/metadata/opcodes.ts';
import { Col, rowOf, Table, tableOf } from '../../src/metadata/schema.ts';
import type { Method } from '../../src/symbols/members.ts';
import type { Module } from '../../src/symbols/module.ts';
import { Type } from '../../src/symbols/type.ts';

/** Reads everything that a module declares or refers to, and reports what did not resolve. */
export function walkModule(module: Module): { problems: string[]; instructions: number } {
  const problems = new Set<string>();
  const seen = new Set<Type>();
  let instructions = 0;

  const checkType = (type: Type | null) => {
    if (type === null || seen.has(type)) return;
    seen.add(type);
    if (type.def?.isMissing) problems.add(`missing type ${type.def.fullName}`);
    if (type.parameter?.owner === null) problems.add(`unsubstituted ${type}`);
    if (type.def && type.args.length !== type.def.type.args.length) problems.add(`wrong arity ${type}`);
    [type.element, ...type.args, ...(type.signature?.parameterTypes ?? [])].forEach(checkType);
  };
  const checkValue = ({ type, value }) => {
    checkType(type);
    if (value instanceof Type) checkType(value);
    if (Array.isArray(value)) value.forEach(checkValue);
  };
  const checkAttributes = (entity) => {
    for (const attribute of entity.attributes) {
      checkMember(attribute.ctor);
      [...attribute.args, ...attribute.named].forEach(checkValue);
    }
  };
  const checkMember = (member) => {
    if (member.isMissing && member.owner.def) problems.add(`missing member ${member}`);
    [member.owner, member.type ?? member.returnType, ...(member.parameterTypes ?? [])].forEach(checkType);
  };
  const checkTypeParameters = (types: readonly Type[]) => {
    for (const { parameter } of types) {
      parameter.constraints.forEach(checkType);
      checkAttributes(parameter);
    }
  };
  const checkBody = (method: Method) => {
    const context = [method.owner.args, method.typeArguments] as const;
    const body = method.readBody();
    for (const local of module.localVariables(body.localsToken, ...context)) checkType(local.type);
    for (const clause of body.clauses) if (clause.handlerEnd > body.code.length) problems.add(`clause outside ${method}`);
    for (const reader = new InstructionReader(body.code); reader.next(); instructions++) {
      const { kind, operand } = reader;
      const isType = [Table.TypeDef, Table.TypeRef, Table.TypeSpec].includes(tableOf(operand));
      if (kind === OperandKind.String) module.metadata.userString(operand);
      else if (kind === OperandKind.Signature) module.signatureAt(Col.StandAloneSigSignature, rowOf(operand));
      else if (kind === OperandKind.Type || (kind === OperandKind.Token && isType)) checkType(module.type(operand, ...context));
      else if (kind === OperandKind.Method) checkMember(module.method(operand, ...context));
      else if (kind === OperandKind.Field) checkMember(module.field(operand, ...context));
      else if (kind === OperandKind.Token) checkMember(module.member(operand, ...context));
      else if (kind === OperandKind.Branch || kind === OperandKind.ShortBranch) {
        if (operand < 0 || operand >= body.code.length) problems.add(`branch outside ${method}`);
      }
    }
  };

  checkAttributes(module.assembly);
  for (const def of module.allTypes) {
    [def.baseType, ...def.type.allInterfaces].forEach(checkType);
    checkTypeParameters(def.type.args);
    [def, ...def.fields, ...def.methods, ...def.properties, ...def.events].forEach(checkAttributes);
    for (const field of def.fields) {
      checkMember(field);
      if (field.isConst && field.constant === undefined) problems.add(`no constant ${field}`);
    }
    for (const member of [...def.properties, ...def.events]) {
      checkType(member.type);
      if (member.accessor?.association !== member) problems.add(`no accessor ${member.name}`);
    }
    for (const method of def.methods) {
      [method, ...method.explicitOverrides].forEach(checkMember);
      checkTypeParameters(method.typeArguments);
      [method.returnParameter, ...method.parameters].forEach(checkAttributes);
      if (method.isOverride && !method.overridden) problems.add(`overrides nothing ${method}`);
      if (method.hasBody) checkBody(method);
    }
  }
  return { problems: [...problems], instructions };
}
