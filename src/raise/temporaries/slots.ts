import { type Body, type Local, LocalKind } from '../../ir/body.ts';

/**
 * Whether a slot can be the compiler's temporary rather than the author's variable, where either would give the same
 * instructions. Temporaries of one type share a slot and variables never do, so a wrong guess changes which slots there are.
 */
export function mayBeTemporary(body: Body, local: Local): boolean {
  return local.kind === LocalKind.Stack || (local.kind === LocalKind.Slot && local.name === '' && body.locals.length > 0);
}
