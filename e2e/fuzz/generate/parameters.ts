import { INPUT_LENGTH, WINDOW } from './scope';

export const MAX_THREADS = 512;

/** A real-valued parameter of the kernels. All of them lie in one array of doubles, each at its own offset. */
export interface RealParameter {
  readonly name: string;
  readonly type: 'real' | 'const real*' | 'const Pair*' | 'real*' | 'Pair*';
  readonly length: number;
  readonly offset: number;
  /** The kernel may load what it stored, so the array needs a shadow. */
  readonly readBack?: boolean;
  /** It is a global variable, and only its shadow is a parameter. */
  readonly isGlobal?: boolean;
}

/** Every length is even, so that pairs can be loaded as vectors. */
const LAYOUT: readonly Omit<RealParameter, 'offset'>[] = [
  { name: 'a', type: 'real', length: 2 },
  { name: 'x', type: 'const real*', length: INPUT_LENGTH },
  { name: 'w', type: 'const real*', length: INPUT_LENGTH },
  { name: 'pairs', type: 'const Pair*', length: INPUT_LENGTH },
  { name: 'y', type: 'real*', length: WINDOW * MAX_THREADS, readBack: true },
  { name: 'rows', type: 'real*', length: WINDOW * MAX_THREADS, readBack: true },
  { name: 'cells', type: 'Pair*', length: 2 * MAX_THREADS, readBack: true },
  { name: 'z', type: 'real*', length: MAX_THREADS, readBack: true },
  { name: 'sums', type: 'real*', length: 16 },
  { name: 'common', type: 'real*', length: INPUT_LENGTH },
  { name: 'out', type: 'real*', length: WINDOW * MAX_THREADS },
  { name: 'gains', type: 'const real*', length: WINDOW, isGlobal: true },
  { name: 'notes', type: 'real*', length: MAX_THREADS, readBack: true, isGlobal: true },
];

export const isOutput = ({ type }: RealParameter): boolean => type === 'real*' || type === 'Pair*';

const lengthOf = (parameters: typeof LAYOUT) => parameters.reduce((sum, { length }) => sum + length, 0);

export const REAL_PARAMETERS: readonly RealParameter[] = LAYOUT.map((parameter, i) => ({
  ...parameter,
  offset: lengthOf(LAYOUT.slice(0, i)),
}));

export const MEMORY_LENGTH = lengthOf(LAYOUT);
