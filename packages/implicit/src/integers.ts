import { closure, isBitCast, isPure } from '@kerngrad/analysis';
import { allOps, carriedBy, isFloat, isInteger, operandOf } from '@kerngrad/ir';
import type { Loop, Op, Operand } from '@kerngrad/ir';
import { isBinary, iterationOf } from './iteration';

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
  const iteration = iterationOf(loop, new Set());
  const arithmeticOf = (value: Operand) => {
    const op = iteration.definerOf(value);
    return op && isPure(op) ? op.operands : [];
  };
  return carried.some(({ param, next }) => {
    const trials = decoders
      .filter((op) => closure([...op.operands], arithmeticOf).has(param))
      .flatMap((op) => op.results);
    const tests = [...iteration.causesOf([next])].flatMap((each) => iteration.definerOf(each) ?? []);
    const testsTrial = (op: Op) =>
      isBinary(op, 'lt', 'le', 'gt', 'ge') &&
      isFloat(operandOf(op).type) &&
      trials.some((trial) => iteration.causesOf(op.operands).has(trial));
    return (
      isInteger(param.type) && iteration.leavesOf(next, iteration.goingOn).includes(param) && tests.some(testsTrial)
    );
  });
}
