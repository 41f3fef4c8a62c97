// Everything at namespace scope is worked out on demand; these keep that finite and done once.
import { CompileError, refuse, type Location } from '@kerngrad/ir';
import { LIMITS } from '../limits';
import type { Program } from './scope';

export function once<Result>(compute: () => Result): () => Result {
  let cache: { readonly result: Result } | undefined;
  return () => (cache ??= { result: compute() }).result;
}

/** `table[key]`, computed if it is not there yet. */
export function cached<Key, Result>(
  table: { get(key: Key): Result | undefined; set(key: Key, result: Result): unknown },
  key: Key,
  compute: () => Result,
): Result {
  let result = table.get(key);
  if (result === undefined) table.set(key, (result = compute()));
  return result;
}

export function memoize<Key extends object, Rest extends unknown[], Result>(
  compute: (key: Key, ...rest: Rest) => Result,
) {
  const table = new WeakMap<Key, Result>();
  return (key: Key, ...rest: Rest): Result => cached(table, key, () => compute(key, ...rest));
}

/** Runs one step of work that may need itself, such as an instantiation. */
export function deeper<Result>(program: Program, location: Location, work: () => Result): Result {
  if (program.depth >= LIMITS.instantiationDepth) {
    const message = `declarations depend on one another more than ${LIMITS.instantiationDepth} deep`;
    refuse(location, message, 'Check for a template or a constant that is defined in terms of itself without end.');
  }
  program.depth++;
  try {
    return work();
  } finally {
    program.depth--;
  }
}

/** The result of `work`, or the error in the source that stopped it. */
export function attempt<Result>(work: () => Result): Result | CompileError {
  try {
    return work();
  } catch (error) {
    if (error instanceof CompileError) return error;
    throw error;
  }
}

export function orNothing<Result>(work: () => Result): Result | undefined {
  const result = attempt(work);
  return result instanceof CompileError ? undefined : result;
}

/** As C++ treats a failed substitution: invalid code is no match. What we cannot read still stops the run. */
export function unlessInvalid<Result>(work: () => Result): Result | undefined {
  const result = attempt(work);
  if (result instanceof CompileError && result.failure !== 'invalid') throw result;
  return result instanceof CompileError ? undefined : result;
}

/** One error for several, each diagnostic once. Wrong usage counts before invalid source, and that before our limits. */
export function mergeFailures(failures: readonly CompileError[]): CompileError {
  const failure =
    (['usage', 'invalid'] as const).find((kind) => failures.some((each) => each.failure === kind)) ?? 'unsupported';
  const distinct = new Map(
    failures.flatMap(({ diagnostics }) => diagnostics).map((each) => [JSON.stringify(each), each]),
  );
  return new CompileError(failure, [...distinct.values()]);
}
