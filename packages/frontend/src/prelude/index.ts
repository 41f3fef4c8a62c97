// What CUDA and its libraries declare, in place of their headers.
import { appendTo } from '@kerngrad/ir';
import { declarePieces, openNamespace } from '../semantics/declare';
import { type Entity, type Scope } from '../semantics/scope';
import { scalarType } from '../semantics/types';
import { core } from './core';
import type { Intrinsics } from './define';
import { deviceFunctions } from './device';
import { extrema, extremaFunctions } from './extrema';
import asyncCopies from './include/async_copies.cuh';
import atomic from './include/atomic.cuh';
import groupCopies from './include/group_copies.cuh';
import cooperativeGroups from './include/cooperative_groups.cuh';
import cub from './include/cub.cuh';
import cuComplex from './include/cuComplex.cuh';
import eigen from './include/eigen.cuh';
import pipeline from './include/pipeline.cuh';
import { hipLibraries } from './hip';
import wmma from './include/wmma.cuh';
import { wordsOf, type Library } from './library';
import { bitCounts, cudaMath, standardMath } from './math';
import { memoryFunctions } from './memory';
import { narrow, narrowFunctions } from './narrow';
import { RANDOM_STATES, random, randomFunctions } from './random';
import { readLibrary } from './read-library';
import { standard } from './standard';
import { textureFunctions, textures } from './textures';
import { torch, torchFunctions } from './torch';
import { warpFunctions } from './warp-functions';

export { wordsOf };

/** It stands for the low bits of the generic address. */
const sharedAddresses =
  'template <class T> size_t __cvta_generic_to_shared(T* pointer) { return (size_t)pointer; } void* __cvta_shared_to_generic(size_t address) { return (void*)address; }';

const LIBRARIES: readonly Library[] = [
  ...core,
  extrema,
  ...narrow,
  ...standard,
  { trigger: /^(make_)?cu(fft)?(Float|Double)?Complex|^cuC[a-z]+$/, headers: ['cuComplex.h'], source: cuComplex },
  {
    trigger: ['cooperative_groups::'],
    headers: ['cooperative_groups.h', 'cooperative_groups/reduce.h'],
    source: cooperativeGroups,
  },
  { trigger: ['cub::'], headers: ['cub/cub.cuh'], source: cub },
  { trigger: ['nvcuda::'], headers: ['mma.h'], source: wmma },
  { trigger: /^cuda::(atomic|thread_scope|memory_order)|^memory_order/, headers: ['cuda/atomic'], source: atomic },
  { trigger: /^__cvta_(generic_to_shared|shared_to_generic)$/, source: sharedAddresses },
  { trigger: /^__pipeline_/, headers: ['cuda_pipeline.h'], source: asyncCopies },
  { trigger: /^cuda::((make_)?pipeline|barrier)/, headers: ['cuda/barrier', 'cuda/pipeline'], source: pipeline },
  {
    trigger: ['memcpy_async'],
    headers: ['cooperative_groups/memcpy_async.h'],
    isReplaceable: true,
    source: groupCopies,
  },
  {
    trigger: /^cufft(Double)?Real$/,
    headers: ['cufft.h'],
    source: 'typedef float cufftReal; typedef double cufftDoubleReal;',
  },
  { trigger: ['Eigen::'], headers: ['Eigen/Dense'], source: eigen },
  ...torch,
  random,
  textures,
];

/** One search of all the words is far quicker than one of each. */
function matcherOf(words: readonly string[]): (trigger: Library['trigger']) => boolean {
  const set = new Set(words);
  const lines = words.join('\n');
  return (trigger) =>
    trigger instanceof RegExp ? new RegExp(trigger, 'm').test(lines) : trigger.some((word) => set.has(word));
}

/** `own` has the names that the source declares. */
function mentionedBy(words: readonly string[], own?: ReadonlySet<string>, libraries = LIBRARIES): Library[] {
  const inAll = matcherOf(words);
  const inForeign = matcherOf(words.filter((word) => !own?.has(word)));
  return libraries.filter(({ trigger, isReplaceable }) => (isReplaceable ? inForeign : inAll)(trigger));
}

/** The system headers that code with these identifiers needs. */
export const headersFor = (words: readonly string[], own?: ReadonlySet<string>): string[] => [
  ...new Set(mentionedBy(words, own).flatMap(({ headers = [] }) => headers)),
];

function declareIntrinsics(intrinsics: Intrinsics, ...scopes: Scope[]): void {
  for (const [name, overloads] of intrinsics) {
    const entity: Entity = { kind: 'intrinsic', overloads };
    for (const { names } of scopes) appendTo(names, name, entity);
  }
}

const warpSizeOf = (lanes: number): Library => ({ trigger: /./, source: `constexpr int warpSize = ${lanes};` });
const WARP_OF_32 = warpSizeOf(32);
const WARP_OF_64 = warpSizeOf(64);

/** Declares what a file with these identifiers may use. */
export function declarePrelude(root: Scope, words: readonly string[], own: ReadonlySet<string>): void {
  const { warps } = root.program;
  const ofHip = warps ? mentionedBy(words, own, hipLibraries) : [];
  const needed = new Set([warps?.lanes === 64 ? WARP_OF_64 : WARP_OF_32, ...mentionedBy(words, own), ...ofHip]);
  for (const library of needed) for (const other of mentionedBy(readLibrary(library).words)) needed.add(other);
  for (const library of needed) declarePieces(root, readLibrary(library).pieces, true);
  declareIntrinsics(standardMath, root, openNamespace(root, 'std'));
  declareIntrinsics(
    [
      ...cudaMath,
      ...bitCounts(warps !== undefined),
      ...deviceFunctions,
      ...warpFunctions(warps),
      ...extremaFunctions,
      ...memoryFunctions,
      ...randomFunctions,
      ...textureFunctions,
      ...narrowFunctions,
      ...torchFunctions,
    ],
    root,
  );
  for (const name of ['threadIdx', 'blockIdx', 'blockDim', 'gridDim'] as const)
    appendTo(root.names, name, { kind: 'index-variable', name });
  for (const name of ['__half', '__nv_bfloat16'] as const)
    appendTo(root.names, name, { kind: 'type', type: scalarType(name) });
  for (const type of RANDOM_STATES) appendTo(root.names, type.name, { kind: 'type', type });
}
