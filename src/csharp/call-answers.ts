import { Known } from '../symbols/known.ts';
import type { Method } from '../symbols/members.ts';
import { Form, Operand } from './operand.ts';
import type { Receiver, Site } from './results.ts';

/** All that binding sees of an operand, or null where it has parts or a body. No conversion depends on the text of a string. */
function describe({ form, type, constant, refKind, argumentName }: Operand): string | null {
  if ((form !== Form.Value && form !== Form.Null) || argumentName !== null) return null;
  return `|${form} ${type?.id} ${refKind} ${type?.known === Known.String ? '' : constant}`;
}

/** Remembers whether calls bind, since one type tends to call a method many times with arguments of the same types. */
export class CallAnswers {
  private readonly byScopes = new WeakMap<object, Map<Method, Map<string, boolean>>>();

  /** `spelling` tells apart the ways to write the same receiver and arguments. */
  answer(site: Site, receiver: Receiver, method: Method, args: readonly Operand[], spelling: number, resolve: () => boolean): boolean {
    const target = receiver instanceof Operand ? describe(receiver) : receiver?.id;
    if (target === null) return resolve();
    let key = `${site.currentType?.type.id} ${site.isStaticContext === true} ${spelling} ${target}`;
    for (let i = 0; i < args.length; i++) {
      const part = describe(args[i]);
      if (part === null) return resolve();
      key += part;
    }
    const answers = this.answersFor(site.extensionScopes(), method);
    const answer = answers.get(key) ?? resolve();
    answers.set(key, answer);
    return answer;
  }

  private answersFor(scopes: object, method: Method): Map<string, boolean> {
    const byMethod = this.byScopes.get(scopes) ?? new Map<Method, Map<string, boolean>>();
    const answers = byMethod.get(method) ?? new Map<string, boolean>();
    this.byScopes.set(scopes, byMethod.set(method, answers));
    return answers;
  }
}
