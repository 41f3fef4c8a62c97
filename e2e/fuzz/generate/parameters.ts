import { INPUT_LENGTH, WINDOW } from './scope';
import { SURFACE } from './surfaces';

export const MAX_THREADS = 512;

/** A real-valued parameter of a kernel. All of them lie in one array, each at its own offset. */
export interface RealParameter {
  readonly name: string;
  /** `narrow` is a 16-bit type, `IMAGE` a texture, and `CANVAS` a surface. */
  readonly type:
    'real' | 'const real*' | 'const Pair*' | 'const narrow*' | 'real*' | 'Pair*' | 'narrow*' | 'IMAGE' | 'CANVAS';
  readonly length: number;
  readonly offset: number;
  /** The kernel may load what it stored, so the array needs a shadow. */
  readonly readBack?: boolean;
  /** It is a global variable, and only its shadow is a parameter. */
  readonly isGlobal?: boolean;
  /** Its seeds are zero, so it may receive what is not finite. */
  readonly isUnseeded?: boolean;
}

export type Unplaced = Omit<RealParameter, 'offset'>;

/** What a kernel may use. Every length is even, so that pairs can be loaded as vectors. */
export function parametersFor(threadCount: number): readonly Unplaced[] {
  const threads = threadCount + (threadCount % 2);
  return [
    { name: 'a', type: 'real', length: 2 },
    { name: 'x', type: 'const real*', length: INPUT_LENGTH },
    { name: 'w', type: 'const real*', length: INPUT_LENGTH },
    { name: 'pairs', type: 'const Pair*', length: INPUT_LENGTH },
    { name: 'codes', type: 'const narrow*', length: MAX_THREADS },
    { name: 'source', type: 'const real*', length: WINDOW * threads },
    { name: 'y', type: 'real*', length: WINDOW * threads, readBack: true },
    { name: 'rows', type: 'real*', length: WINDOW * threads, readBack: true },
    { name: 'cells', type: 'Pair*', length: 2 * threads, readBack: true },
    { name: 'z', type: 'real*', length: threads, readBack: true },
    { name: 'sums', type: 'real*', length: 16 },
    { name: 'common', type: 'real*', length: INPUT_LENGTH },
    { name: 'packed', type: 'narrow*', length: threads },
    { name: 'tails', type: 'real*', length: threads },
    { name: 'spoilt', type: 'real*', length: threads, isUnseeded: true },
    { name: 'target', type: 'real*', length: WINDOW * threads },
    { name: 'out', type: 'real*', length: WINDOW * threads },
    { name: 'gains', type: 'const real*', length: WINDOW, isGlobal: true },
    { name: 'notes', type: 'real*', length: MAX_THREADS, readBack: true, isGlobal: true },
  ];
}

/** The outputs that only the libraries' forms use. They always have seeds. */
export const libraryOutputsFor = (threadCount: number): readonly Unplaced[] => [
  { name: SURFACE, type: 'CANVAS', length: WINDOW * threadCount },
  { name: 'relay', type: 'real*', length: threadCount + (threadCount % 2) },
  { name: 'peaks', type: 'real*', length: 16 },
];

export const isOutput = ({ type }: Unplaced): boolean => type.endsWith('*') && !type.startsWith('const');

export const isNarrow = ({ type }: Unplaced): boolean => type.includes('narrow');

/** Gives each parameter its own place, except that each key of `aliases` is the array that its value names. */
export function place(parameters: readonly Unplaced[], aliases: Readonly<Record<string, string>>): RealParameter[] {
  const offsets = new Map<string, number>();
  let end = 0;
  return parameters.map((parameter) => {
    const owner = aliases[parameter.name] ?? parameter.name;
    const offset = offsets.get(owner) ?? end;
    offsets.set(owner, offset);
    end = Math.max(end, offset + parameter.length);
    return { ...parameter, offset };
  });
}
