import {
  FALSE,
  TRUE,
  allOps,
  asksIfActive,
  contains,
  isActive,
  makeOp,
  mapOps,
  shadowOf,
  withBody,
} from '@kerngrad/ir';
import type { Func, Op } from '@kerngrad/ir';

export const isActiveOp = (op: Op): boolean => op.results.some(isActive) || shadowOf(op) !== undefined;

/** Replaces each `askIfActive` by its answer. */
export function answerQuestions(func: Func): Func {
  if (!contains(func.body, asksIfActive)) return func;
  const loops = allOps(func.body).filter(
    (op) => (op.kind === 'loop' || op.kind === 'implicit') && contains(op, isActiveOp),
  );
  const answer = ({ operands, location }: Op) =>
    operands.length > 0 ? operands.some(isActive) : loops.some((loop) => loop.location === location);
  const body = mapOps(func.body, (op) =>
    op.kind === 'primitive' && asksIfActive(op)
      ? makeOp({ kind: 'convert', operands: [answer(op) ? TRUE : FALSE], results: op.results }, op.location)
      : op,
  );
  return withBody(func, body);
}
