// Which function stands for each of the IR's primitives and intrinsics.
import { BIT_CAST, isFloat, isSigned, operandOf, type Intrinsic, type Primitive } from '@kerngrad/ir';
import { LOAD_UNIFORM } from '@kerngrad/portable';
import { EXACT_FUNCTIONS } from './decisions';
import { LANE_INTRINSICS } from './lanes';
import { isInLibrary } from './library';
import { isLong } from './narrow-integers';

/** Those of WGSL's own that are exact, or within a few units in the last place. */
const OWN: Readonly<Partial<Record<string, string>>> = {
  fabs: 'abs',
  floor: 'floor',
  ceil: 'ceil',
  trunc: 'trunc',
  rint: 'round',
  sqrt: 'sqrt',
  rsqrt: 'inverseSqrt',
  fma: 'fma',
  __clz: 'countLeadingZeros',
  __brev: 'reverseBits',
};

const TESTS = ['isnan', 'isinf', 'isfinite', 'signbit'];
const ON_BITS = ['__popc', '__popcll', '__clzll', '__ffs', '__ffsll', '__brevll', '__umul64hi'];

export function functionFor(op: Primitive | Intrinsic): string | undefined {
  const { name } = op;
  if (op.kind === 'intrinsic') return isInLibrary(name) ? name : undefined;
  const [first] = op.operands;
  if (!first || op.effect !== 'none') return undefined;
  if (['min', 'max', 'abs'].includes(name) && !isFloat(first.type)) {
    const suffix = isLong(first) ? `64${isSigned(operandOf(op).type) ? '' : 'u'}` : '';
    return name + suffix;
  }
  if ([...TESTS, ...ON_BITS, ...EXACT_FUNCTIONS, 'vec4f'].includes(name)) return name.replace(/^_+/, '');
  return OWN[name] ?? (isFloat(first.type) && isInLibrary(`${name}f`) ? `${name}f` : undefined);
}

/** What the back end deals with itself. */
export const isNative = (op: Primitive | Intrinsic): boolean =>
  functionFor(op) !== undefined || [BIT_CAST, LOAD_UNIFORM, ...LANE_INTRINSICS].includes(op.name);
