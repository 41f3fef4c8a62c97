// A kernel may compare or subtract pointers into two of its arrays. Neither can then be moved without the other.
import { DEREFERENCE, definitionsIn, placesIn } from '@kerngrad/analysis';
import { allOps, isValue, operandOf } from '@kerngrad/ir';
import type { Func, Op, Operand } from '@kerngrad/ir';
import { fieldsOf, type Datum } from './data';

export interface Relation {
  readonly op: Op;
  readonly other: Datum;
  /** It only asks whether the two are one array. */
  readonly isIdentity: boolean;
}

/** The operations that relate an array to the others. */
export function relationsOf(kernel: Func, data: readonly Datum[], datum: Datum): Relation[] {
  const definerOf = (operand: Operand) => (isValue(operand) ? definitionsIn(kernel).get(operand) : undefined);
  /** Looks through casts, also to integers. */
  function uncast(operand: Operand): Operand {
    const op = definerOf(operand);
    return op?.kind === 'convert' ? uncast(operandOf(op)) : operand;
  }
  const isStart = (pointer: Operand) => ['load', 'global', undefined].includes(definerOf(pointer)?.kind);
  const pointsInto = (pointer: Operand, each: Datum) =>
    placesIn(kernel)(pointer).some(({ root, path }) => {
      if (each.kind !== 'array') return each.kind === 'global' && root.space === 'global' && root.name === each.id;
      const fields = path.slice(0, Math.max(0, path.indexOf(DEREFERENCE)));
      return root.value === each.param.value && fields.join() === fieldsOf(each.path).join();
    });

  return allOps(kernel.body).flatMap((op) => {
    if (op.kind !== 'binary') return [];
    const pointers = op.operands.map(uncast).filter(({ type }) => type.kind === 'pointer');
    if (pointers.length < 2 || !pointers.some((pointer) => pointsInto(pointer, datum))) return [];
    const isIdentity = (op.operator === 'eq' || op.operator === 'ne') && pointers.every(isStart);
    // A pointer that may be in either, as with two buffers that take turns, is only ever related to its own.
    const isOnlyIn = (other: Datum) =>
      pointers.some((pointer) => pointsInto(pointer, other) && !pointsInto(pointer, datum));
    const mayBeEither = (other: Datum) => isIdentity && pointers.some((pointer) => pointsInto(pointer, other));
    const others = data.filter((other) => other !== datum && (isOnlyIn(other) || mayBeEither(other)));
    return others.map((other) => ({ op, other, isIdentity }));
  });
}
