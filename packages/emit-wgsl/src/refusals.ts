import { DOUBLE, isBodilessCall, refuse, sameType, shownName, walk, type Func, type Type } from '@kerngrad/ir';
import { isNative } from './functions';

const isDouble = (type: Type) => sameType(type, DOUBLE);

/** A shadow is cleared as doubles where it is used as several types. */
const computesInDouble = ({ operands, results }: Func['body']['ops'][number]) =>
  [...operands, ...results].some((each) => isDouble(each.type) && each.kind !== 'constant');

/** Stops at the first operation that WGSL lacks, and that nothing cheap and exact can stand for. */
export function refuseWhatWgslLacks(func: Func): void {
  walk(func.body, (op) => {
    const storesDouble =
      op.kind === 'store' &&
      op.operands.some((each) => each.kind === 'constant' && isDouble(each.type) && each.value !== 0);
    if (op.regions.length === 0 && (computesInDouble(op) || storesDouble))
      refuse(
        op.location,
        'WGSL has no double',
        'Use float, with constants such as 0.5f and functions such as sqrtf, or use --target opencl.',
      );
    if (isBodilessCall(op) && !isNative(op))
      refuse(
        op.location,
        `WGSL has nothing for '${shownName(op)}'`,
        'Write it in plain arithmetic, or use --target cuda.',
      );
    const opaque = op.results.find(({ type }) => type.kind === 'opaque' && type.role !== 'intrinsic')?.type;
    if (opaque?.kind === 'opaque')
      refuse(op.location, `WGSL has no '${opaque.name}'`, 'Use numbers and structs of numbers, or --target cuda.');
  });
}
