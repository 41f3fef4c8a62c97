import { closure, definerIn, isBitCast, operationOf, type Access } from '@kerngrad/analysis';
import { isFloat, isInteger, operandOf, pointee, refuse, shownName, sizeOf } from '@kerngrad/ir';
import type { Func, Op, Operand } from '@kerngrad/ir';
import type { Node } from './graph';

/** Stops on a float that is made from the bits of active data, and names what happened to them on the way. */
export function refuseBits(func: Func, cast: Op, varied: ReadonlySet<Node>): never {
  const integers = closure([operandOf(cast)], (value) =>
    (definerIn(func, value)?.operands ?? []).filter((each) => varied.has(each) && !isFloat(each.type)),
  );
  const culprit = [...integers]
    .map((value) => definerIn(func, value))
    .find((op) => op?.kind === 'atomic' || (op?.kind === 'primitive' && !isBitCast(op)));
  const remedy =
    'If its derivative does not matter, as for a first guess or a hash, start from kerngrad::stop_gradient of the data. ' +
    'Otherwise give the function that does this a derivative of its own.';
  if (culprit?.kind === 'atomic' || culprit?.kind === 'primitive')
    refuse(
      culprit.location,
      `active data passes through '${shownName(culprit)}', whose derivative is not known`,
      remedy,
    );
  refuse(cast.location, 'this float is made from the bits of active data, in a way that has no derivative', remedy);
}

/** Whether an index is the same in every float, as in `((char*)&x[i])[3]` and `((char*)x)[4 * i + 3]`. */
function picksOnePart(func: Func, index: Operand, parts: number): boolean {
  const op = definerIn(func, index);
  const operation = operationOf(op);
  if (!op || (operation !== 'mul' && operation !== 'add' && operation !== 'convert')) return index.kind === 'constant';
  return operation === 'mul'
    ? op.operands.some((each) => each.kind === 'constant' && Number(each.value) % parts === 0)
    : op.operands.every((each) => picksOnePart(func, each, parts));
}

/** Stops on a store of some bytes of a float, whose other bytes keep a derivative. `writes` are all those to its array. */
export function refusePartialStore(func: Func, { op, pointer }: Access, writes: readonly Access[]): void {
  const step = definerIn(func, pointer);
  const cast = step?.kind === 'offset' ? definerIn(func, operandOf(step)) : step;
  if (!step || cast?.kind !== 'convert' || operandOf(cast).type.kind !== 'pointer') return;
  const float = pointee(operandOf(cast));
  const bytes = writes
    .map((each) => pointee(each.pointer))
    .filter(isInteger)
    .reduce((sum, type) => sum + sizeOf(type), 0);
  if (!isFloat(float) || bytes >= sizeOf(float)) return;
  if (step !== cast && !picksOnePart(func, operandOf(step, 1), sizeOf(float) / sizeOf(pointee(pointer)))) return;
  refuse(
    op.location,
    'this overwrites only a part of an active float',
    'Change the bits in a variable, and store the whole float. Give other data an array of its own.',
  );
}
