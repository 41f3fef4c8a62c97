// What CUDA and its libraries declare, in place of their headers.
import { tokenize } from '../preprocess';
import { PRELUDE_FILE } from '../semantics/classes';
import { declarePieces } from '../semantics/declare';
import { once } from '../semantics/lazily';
import { append, type Entity, type Scope } from '../semantics/scope';
import { scalarType } from '../semantics/types';
import { split } from '../syntax/split';
import { deviceFunctions } from './device';
import { cudaMath, standardMath } from './math';
import { basics, vectors } from './vectors';

const pieces = once(() =>
  split(tokenize({ path: PRELUDE_FILE, text: [basics, ...vectors, 'namespace std { struct tag {}; }'].join('\n') })),
);

export function declarePrelude(root: Scope): void {
  declarePieces(root, pieces(), true);
  const std = root.names.get('std')?.find((entity) => entity.kind === 'namespace')?.scope;
  for (const entry of [...standardMath, ...cudaMath, ...deviceFunctions]) {
    const entity: Entity = { kind: 'intrinsic', overloads: entry[1] };
    append(root.names, entry[0], entity);
    if (std && standardMath.includes(entry)) append(std.names, entry[0], entity);
  }
  for (const name of ['threadIdx', 'blockIdx', 'blockDim', 'gridDim'] as const)
    append(root.names, name, { kind: 'index-variable', name });
  for (const name of ['__half', '__nv_bfloat16'] as const)
    append(root.names, name, { kind: 'type', type: scalarType(name) });
}
