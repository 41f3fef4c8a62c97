// What CUDA and its libraries declare, in place of their headers.
import { tokenize, type Token } from '../preprocess';
import { PRELUDE_FILE } from '../semantics/classes';
import { declarePieces, openNamespace } from '../semantics/declare';
import { memoize } from '../semantics/lazily';
import { append, type Entity, type Scope } from '../semantics/scope';
import { scalarType } from '../semantics/types';
import { split } from '../syntax/split';
import { cuComplex } from './complex';
import { core } from './core';
import { cub } from './cub';
import type { Intrinsics } from './define';
import { deviceFunctions } from './device';
import { extrema, extremaFunctions } from './extrema';
import { cooperativeGroups } from './groups';
import { wordsOf, type Library } from './library';
import { cudaMath, standardMath } from './math';
import { memoryFunctions } from './memory';
import { narrow } from './narrow';
import { RANDOM_STATES, random, randomFunctions } from './random';
import { standard } from './standard';
import { torch } from './torch';

export { wordsOf };

const LIBRARIES: readonly Library[] = [
  ...core,
  extrema,
  ...narrow,
  ...standard,
  cuComplex,
  cooperativeGroups,
  cub,
  ...torch,
  random,
];

const read = memoize(({ source }: Library) => {
  // The prelude is not preprocessed, so it writes `#pragma unroll` as one word.
  const tokens = tokenize({ path: PRELUDE_FILE, text: source }).map((token): Token =>
    token.text === 'UNROLL' ? { ...token, kind: 'pragma', text: 'unroll' } : token,
  );
  return { pieces: split(tokens), words: [...wordsOf(tokens)] };
});

/** `own` has the names that the source declares. One search of all the words is far quicker than one of each. */
function mentionedBy(words: readonly string[], own?: ReadonlySet<string>): Library[] {
  const all = words.join('\n');
  const foreign = words.filter((word) => !own?.has(word)).join('\n');
  return LIBRARIES.filter(({ trigger, isReplaceable }) => new RegExp(trigger, 'm').test(isReplaceable ? foreign : all));
}

/** The system headers that code with these identifiers needs. */
export const headersFor = (words: readonly string[], own?: ReadonlySet<string>): string[] => [
  ...new Set(mentionedBy(words, own).flatMap(({ headers = [] }) => headers)),
];

function declareIntrinsics(intrinsics: Intrinsics, ...scopes: Scope[]): void {
  for (const [name, overloads] of intrinsics) {
    const entity: Entity = { kind: 'intrinsic', overloads };
    for (const { names } of scopes) append(names, name, entity);
  }
}

/** Declares what a file with these identifiers may use. */
export function declarePrelude(root: Scope, words: readonly string[], own: ReadonlySet<string>): void {
  const needed = new Set(mentionedBy(words, own));
  for (const library of needed) for (const other of mentionedBy(read(library).words)) needed.add(other);
  for (const library of needed) declarePieces(root, read(library).pieces, true);
  declareIntrinsics(standardMath, root, openNamespace(root, 'std'));
  declareIntrinsics(
    [...cudaMath, ...deviceFunctions, ...extremaFunctions, ...memoryFunctions, ...randomFunctions],
    root,
  );
  for (const name of ['threadIdx', 'blockIdx', 'blockDim', 'gridDim'] as const)
    append(root.names, name, { kind: 'index-variable', name });
  for (const name of ['__half', '__nv_bfloat16'] as const)
    append(root.names, name, { kind: 'type', type: scalarType(name) });
  for (const type of RANDOM_STATES) append(root.names, type.name, { kind: 'type', type });
}
