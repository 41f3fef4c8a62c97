// The optional parts of OpenCL 1.2 that an output turns on.
import { innermost } from '@kerngrad/codegen';
import { DOUBLE, contains, leavesOf, sameType, type Func, type Type } from '@kerngrad/ir';
import type { Legalized } from '@kerngrad/portable';

const enable = (name: string) => `#pragma OPENCL EXTENSION ${name} : enable`;

const DOUBLES_IF_ANY = `// Only the rare paths, which repeat what was not finite, compute in double. A device without it uses float there.
#ifdef cl_khr_fp64
${enable('cl_khr_fp64')}
#else
#define double float
#endif`;

const hasDoubles = ({ body }: Func) =>
  contains(body, ({ operands, results }) => [...operands, ...results].some(({ type }) => sameType(type, DOUBLE)));

/** Whether the source itself needs doubles. One that it never touches still decides the layout of its data. */
const needsDoubles = ({ kernels, helpers }: Legalized): boolean =>
  [
    ...kernels.filter(({ origin }) => !origin.companion).map(({ func }) => func),
    ...helpers.filter(({ cold }) => !cold),
  ].some(hasDoubles) || kernels.some(({ func }) => func.params.some(({ value }) => holdsDouble(value.type)));

function holdsDouble(type: Type): boolean {
  if (type.kind === 'pointer') return leavesOf(innermost(type.to)).some((leaf) => sameType(leaf.type, DOUBLE));
  return sameType(type, DOUBLE);
}

export function pragmasFor(code: string, legal: Legalized): string {
  const doubles = needsDoubles(legal) ? enable('cl_khr_fp64') : DOUBLES_IF_ANY;
  return [
    ...(/\bdouble\b/.test(code) ? [doubles] : []),
    ...(/\batom_(add|sub|xchg|cmpxchg)\(/.test(code) ? [enable('cl_khr_int64_base_atomics')] : []),
    ...(/\batom_(min|max|and|or|xor)\(/.test(code) ? [enable('cl_khr_int64_extended_atomics')] : []),
  ].join('\n');
}
