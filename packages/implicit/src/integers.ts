import { closure, isBitCast, isPure } from '@kerngrad/analysis';
import { allOps, carriedBy, isFloat, isInteger, operandOf } from '@kerngrad/ir';
import type { Loop, Op, Operand } from '@kerngrad/ir';
import { isBinary, tripOf } from './trip';

/** On a grid this fine, a search for an index is a search for a number. */
const FINEST_INDEX = 2 ** -20;

/** Whether an operation makes a float of an integer's bits, or brings it down to a fine grid. */
function decodes(op: Op): boolean {
  const by = op.operands.find(({ kind }) => kind === 'constant');
  const factor = by?.kind === 'constant' && isFloat(by.type) ? Math.abs(Number(by.value)) : 1;
  return (
    isBitCast(op) ||
    (isBinary(op, 'mul') && factor <= FINEST_INDEX) ||
    (isBinary(op, 'div') && 1 / factor <= FINEST_INDEX)
  );
}

/** Whether a loop carries only integers, which stand for a real number, and moves them as tests of that number decide. */
export function searchesByIntegers(loop: Loop): boolean {
  const carried = carriedBy(loop);
  const decoders = carried.some(({ param }) => isFloat(param.type)) ? [] : allOps(loop).filter(decodes);
  if (decoders.length === 0) return false;
  const trip = tripOf(loop, new Set());
  const arithmeticOf = (value: Operand) => {
    const op = trip.definerOf(value);
    return op && isPure(op) ? op.operands : [];
  };
  return carried.some(({ param, next }) => {
    const trials = decoders
      .filter((op) => closure([...op.operands], arithmeticOf).has(param))
      .flatMap((op) => op.results);
    const tests = [...trip.causesOf([next])].flatMap((each) => trip.definerOf(each) ?? []);
    const testsTrial = (op: Op) =>
      isBinary(op, 'lt', 'le', 'gt', 'ge') &&
      isFloat(operandOf(op).type) &&
      trials.some((trial) => trip.causesOf(op.operands).has(trial));
    return isInteger(param.type) && trip.leavesOf(next, trip.goingOn).includes(param) && tests.some(testsTrial);
  });
}
