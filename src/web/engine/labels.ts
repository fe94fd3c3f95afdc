// Short names for the tree, hovers and diagrams.

import { type Declared, displayName, kindOf, shortTypeName } from '../../analysis/describe.ts';
import { escapeInvisible } from '../../csharp/print/literals.ts';
import { ACCESS_WORDS } from '../../emit/declarations/modifiers.ts';
import { ARGUMENT_WORDS } from '../../emit/declarations/signatures.ts';
import { Field, Method, Property } from '../../symbols/members.ts';
import { TypeDef } from '../../symbols/type-def.ts';
import type { Icon } from '../model.ts';

export function iconOf(symbol: Declared): Icon {
  return symbol instanceof Field && symbol.isConst ? 'constant' : kindOf(symbol);
}

/** Without its namespace or declaring type. */
export function labelOf(symbol: Declared): string {
  const outer = symbol.declaring ? displayName(symbol.declaring) : (symbol as TypeDef).namespace;
  return displayName(symbol).slice(outer ? outer.length + 1 : 0);
}

/** The type of a member's value, if it has one. */
export function resultOf(symbol: Declared): string {
  if (symbol instanceof TypeDef || kindOf(symbol) === 'constructor') return '';
  return shortTypeName(symbol instanceof Method ? symbol.returnType : symbol.type);
}

function withParameterNames(method: Method): string {
  const parameters = method.parameters.map(({ refKind, name, index }) =>
    [ARGUMENT_WORDS[refKind], shortTypeName(method.parameterTypes[index].withoutRef), name].join(' ').trim(),
  );
  return labelOf(method).replace(/\(.*\)$/, () => `(${parameters.join(', ')})`);
}

export function signatureOf(symbol: Declared): string {
  const icon = iconOf(symbol);
  const modifier = icon === 'constant' ? 'const' : symbol.isStatic && 'static';
  const word = (symbol instanceof TypeDef || icon === 'event') && icon;
  const owner = symbol.declaring && icon !== 'constructor' ? `${labelOf(symbol.declaring)}.` : '';
  const name = owner + (symbol instanceof Method ? withParameterNames(symbol) : labelOf(symbol));
  const accessors = symbol instanceof Property && `{ ${symbol.getter ? 'get; ' : ''}${symbol.setter ? 'set; ' : ''}}`;
  return escapeInvisible([ACCESS_WORDS[symbol.access].trim(), modifier, word, resultOf(symbol), name, accessors].filter(Boolean).join(' '));
}
