// F#, Visual Basic and Mono put `@`, `$` and `-` in the names that they make up, and much of their code names those. Underscores in
// place of the signs read better than escapes do.
//
//   map@12-1    =>    map__12_1            Name@    =>    Name__            $VB$Local_x    =>    __VB__Local_x

import type { Field } from '../../symbols/members.ts';

const FSHARP = /^([^<>@]+)@(\d+(?:-\d+)?T?|DebugTypeProxy|)$/;
const SPELLED_FSHARP = /^([^<>@]+)__(\d+(?:_\d+)?T?|DebugTypeProxy|)$/;
const BASIC_FUNCTION = /^(_Closure|_Lambda)\$__([\w-]+)$/;
const SPELLED_BASIC_FUNCTION = /^(_Closure|_Lambda)__(\w+)$/;
const WITH_DOLLARS = /^(?:VB)?\$[A-Za-z][\w$]*$/;
const SPELLED_WITH_DOLLARS = /^(?:VB)?__[A-Za-z]\w*$/;
/** The field that holds the one instance of a closure that captures nothing. */
const INSTANCE = '@_instance';
const SPELLED_INSTANCE = '___instance';

/** Any other name is given back as it is. */
export function withoutSigns(name: string): string {
  if (name === INSTANCE) return SPELLED_INSTANCE;
  const parts = FSHARP.exec(name) ?? BASIC_FUNCTION.exec(name);
  if (parts) return `${parts[1]}__${parts[2].replaceAll('-', '_')}`;
  return WITH_DOLLARS.test(name) ? name.replaceAll('$', '__') : name;
}

/** The name that `withoutSigns` would spell so, or else the text itself. */
export function withSigns(text: string): string {
  if (text === SPELLED_INSTANCE) return INSTANCE;
  if (SPELLED_WITH_DOLLARS.test(text)) return text.replaceAll('__', '$');
  const basic = SPELLED_BASIC_FUNCTION.exec(text);
  const parts = basic ?? SPELLED_FSHARP.exec(text);
  return parts ? `${parts[1]}${basic ? '$__' : '@'}${parts[2].replaceAll('_', '-')}` : text;
}

/** The one field of an F# reference cell. */
export function isCellContents({ name, declaring }: Field): boolean {
  return name === 'contents@' && declaring.fullName === 'Microsoft.FSharp.Core.FSharpRef`1';
}
