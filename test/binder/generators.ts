import fc from 'fast-check';
import { Operand } from '../../src/csharp/operand.ts';
import { OPERATORS, Operator } from '../../src/csharp/operators.ts';
import { RefKind } from '../../src/symbols/members.ts';
import type { Probe } from './probes.ts';
import { ALL_EXPRESSIONS, ALL_TYPES, EXPRESSIONS, FAMILIES, GENERIC_FORMALS } from './vocabulary.ts';

const oneOf = (items) => fc.constantFrom(...items);
const rarely = (items, usual = '') => fc.oneof({ weight: 5, arbitrary: fc.constant(usual) }, { weight: 1, arbitrary: oneOf(items) });
const family = oneOf(Object.keys(FAMILIES));
const operandIn = (name) => oneOf([...FAMILIES[name], ...Object.keys(EXPRESSIONS[name])]);
const describe = (method) =>
  `${method.owner}.${method.name}<${method.typeArguments}>(${method.signature.parameterTypes}):${method.returnType}`;
const isOurs = (method) => method.module === method.module.system.main;
const isConversion = (method) => /^op_(Checked)?(Im|Ex)plicit/.test(method.name);
const inContext = (isChecked, text) => (isChecked ? `checked { ${text}; }` : text);

function operatorsIn(conversion) {
  return conversion.steps ? [conversion.method] : conversion.parts.flatMap(operatorsIn);
}

export const conversionProbes = fc
  .tuple(
    fc.oneof(
      { weight: 4, arbitrary: family.chain((name) => fc.tuple(operandIn(name), oneOf(FAMILIES[name]))) },
      { weight: 1, arbitrary: fc.tuple(oneOf([...ALL_TYPES, ...Object.keys(ALL_EXPRESSIONS)]), oneOf(ALL_TYPES)) },
    ),
    fc.boolean(),
    fc.boolean(),
  )
  .map(
    ([[source, target], isCast, isChecked]): Probe => ({
      operands: [source],
      statement: ([text]) => inContext(isChecked, `${target} result = ${isCast ? `(${target})(${text})` : text}`),
      observe: (calls) =>
        calls
          .filter((method) => isOurs(method) && isConversion(method))
          .map(describe)
          .join(),
      predict: ({ binder, type }, [operand]) => {
        const conversion = isCast
          ? binder.explicitConversion(operand, type(target), isChecked)
          : binder.implicitConversion(operand, type(target));
        return conversion.exists ? operatorsIn(conversion).filter(isOurs).map(describe).join() : null;
      },
    }),
  );

const { Add, Subtract, Multiply, And, ShiftLeft, Equal, Less, AndAlso, Coalesce, Negate, Not, Complement } = Operator;
const CONDITIONAL = -1;
const isVisibleOperator = (method) =>
  method && isOurs(method) && method.name.startsWith('op_') && !isConversion(method) && !/True|False/.test(method.name);

export const operatorProbes = fc
  .tuple(
    oneOf(['numbers', 'numbers', 'numbers', 'references', 'references', 'sequences', 'tuples']).chain((name) =>
      fc.tuple(operandIn(name), operandIn(name)),
    ),
    oneOf([
      Add,
      Add,
      Subtract,
      Subtract,
      Multiply,
      And,
      ShiftLeft,
      Equal,
      Equal,
      Less,
      AndAlso,
      Coalesce,
      Negate,
      Not,
      Complement,
      CONDITIONAL,
    ]),
    fc.boolean(),
  )
  .filter(([operands, operator]) => operands[0] !== 'null' || operands[1] !== 'null' || operator === Equal)
  .map(([operands, operator, isChecked]): Probe => {
    const { token, arity } = OPERATORS[operator] ?? {};
    const spell = ([a, b]) =>
      operator === CONDITIONAL ? `G.One() > 0 ? ${a} : ${b}` : arity === 1 ? `${token}${a}` : `${a} ${token} ${b}`;
    // No call is left of an operator lifted over null, and those within tuples are not the outer one.
    const shown = (methods) =>
      operands.some((text) => /null|default|,/.test(text)) ? '' : methods.filter(isVisibleOperator).map(describe);
    return {
      operands,
      statement: (texts) => inContext(isChecked, `var result = ${spell(texts)}; G.Sink(result)`),
      observe: (calls) => `${calls.at(-1).typeArguments[0]} ${shown(calls)}`,
      predict: ({ binder }, [a, b]) => {
        if (operator === CONDITIONAL || operator === Coalesce) {
          const type = operator === Coalesce ? binder.coalesceType(a, b) : binder.conditionalType(a, b);
          return type && `${type} `;
        }
        const bound = arity === 1 ? binder.unaryOperator(operator, a, isChecked) : binder.binaryOperator(operator, a, b, isChecked);
        return bound && `${bound.type} ${shown([bound.method])}`;
      },
    };
  });

const isClosed = (type) => !/\bT[A-Z]?[a-z]*\b/.test(type.replace(/Task|Text|Two/g, ''));

function overloadIn(types, formals) {
  const parameter = fc.record({ type: oneOf([...types, ...types, ...formals]), modifier: rarely(['in', 'in', 'ref', 'ref readonly']) });
  return fc.record({
    parameters: fc.array(parameter, { minLength: 1, maxLength: 2 }),
    tail: rarely(['optional', 'optional', 'array', 'array', 'span', 'list']),
    constraint: rarely(['struct', 'class', 'IFace', 'unmanaged', 'new()']),
    priority: fc.oneof({ weight: 20, arbitrary: fc.constant(0) }, { weight: 1, arbitrary: oneOf([-1, 1]) }),
    place: rarely(['base', 'base', 'extension', 'static'], 'own'),
  });
}

function declare({ parameters, tail, constraint, priority, place }, receiver) {
  const list = parameters.map(({ type, modifier }, i) => `${modifier} ${type} p${i}`);
  const last = parameters.at(-1).type;
  const collection = { array: `${last}[]`, span: `ReadOnlySpan<${last}>`, list: `List<${last}>` }[tail];
  if (tail === 'optional') list.push('int extra = 0');
  else if (collection && !/Span|Handler|\*|,]/.test(last)) list[list.length - 1] = `params ${collection} p${list.length - 1}`;
  const variables = ['X', 'Y'].filter((name) => new RegExp(`\\b${name}\\b`).test(list.join()));
  const name = variables.length > 0 ? `M<${variables}>` : 'M';
  const where = constraint && variables.length > 0 ? `where ${variables[0]} : ${constraint}` : '';
  const key = `${place === 'static' ? 'own' : place} ${variables.length} ${list}`
    .replace(/params | extra = 0| p\d| /g, '')
    .replace(/refreadonly|ref|in(?!t[^a-z]|t$)/g, '&');
  const signature = `void ${name}(${place === 'extension' ? `this ${receiver} self, ` : ''}${list}) ${where} { }`;
  const text = `${priority ? `[OverloadResolutionPriority(${priority})]` : ''} public ${/extension|static/.test(place) ? 'static' : ''} ${signature}`;
  return { key: variables.length === 1 ? key.replaceAll('Y', 'X') : key, place, text };
}

let nextSet = 0;

export const callProbes = family
  .chain((name) => fc.tuple(fc.constant(name), fc.uniqueArray(oneOf(FAMILIES[name].filter(isClosed)), { minLength: 3, maxLength: 5 })))
  .chain(([name, types]) => {
    const argument = fc.record({
      text: fc.oneof(oneOf(types), operandIn(name), oneOf(Object.keys(EXPRESSIONS[name]))),
      modifier: rarely(['', 'in', 'ref']),
    });
    return fc.tuple(
      fc.array(overloadIn(types, GENERIC_FORMALS[name]), { minLength: 3, maxLength: 7 }),
      fc.oneof(fc.tuple(argument), fc.tuple(argument), fc.tuple(argument, argument)),
      rarely([true], false),
    );
  })
  .map(([overloads, args, isNamed]): Probe => {
    const name = `Set${nextSet++}`;
    const declared = [...new Map(overloads.map((overload) => declare(overload, name)).map((one) => [one.key, one])).values()];
    const at = (...places) => declared.flatMap(({ place, text }) => (places.includes(place) ? [text] : [])).join(' ');
    const modifiers = args.map(({ text, modifier }) => (text in ALL_EXPRESSIONS ? '' : modifier));
    const nameOf = (i) => (isNamed ? `p${args.length - 1 - i}` : null);
    return {
      operands: args.map(({ text }) => text),
      declarations:
        `public unsafe class Base${name} { ${at('base')} } public unsafe class ${name} : Base${name} { ${at('own', 'static')} } public static unsafe class More${name} { ${at('extension')} }`.replace(
          /void M\b/g,
          `void M${name}`,
        ),
      statement: (texts) =>
        `new ${name}().M${name}(${texts.map((text, i) => `${isNamed ? `${nameOf(i)}: ` : ''}${modifiers[i]} ${text}`)})`,
      observe: (calls) => describe(calls.findLast((method) => method.name === `M${name}`)),
      predict: ({ binder, site, named }, operands) => {
        for (const [i, operand] of operands.entries()) {
          Object.assign(operand, {
            argumentName: nameOf(i),
            refKind: { '': RefKind.None, in: RefKind.In, ref: RefKind.Ref }[modifiers[i]],
          });
        }
        const receiver = new Operand(named(name));
        const { best } = binder.resolveCall(site, receiver, `M${name}`, operands);
        const quick = named(name)
          .def.methodsNamed(`M${name}`)
          .find((method) => method !== best?.method && binder.bindsTo(site, receiver, method, operands));
        return quick ? `bindsTo ${describe(quick)}` : best && describe(best.method);
      },
    };
  });
