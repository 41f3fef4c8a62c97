/** Lines and columns count from 1; columns count code points. */
export interface Location {
  readonly file: string;
  readonly line: number;
  readonly column: number;
}

/** For a message in generated code, which should not depend on where the source lies. */
export const shortPlace = ({ file, line }: Location): string => `${file.replace(/^.*[\\/]/, '')}:${line}`;

export interface Diagnostic {
  readonly severity: 'error' | 'warning' | 'note';
  readonly message: string;
  readonly location?: Location | undefined;
  /** What the user can do about it. */
  readonly remedy?: string | undefined;
}

/** Whose problem it is: the command line's, the source's, or a limit of this tool. */
export type Failure = 'usage' | 'invalid' | 'unsupported';

/** A failure to tell the user about. Any other exception is a bug of ours. */
export class CompileError extends Error {
  constructor(
    readonly failure: Failure,
    readonly diagnostics: readonly Diagnostic[],
  ) {
    super(diagnostics.map((diagnostic) => diagnostic.message).join('\n'));
    this.name = 'CompileError';
  }
}

/** Stops on valid CUDA that cannot be differentiated. */
export function refuse(location: Location, message: string, remedy: string): never {
  throw new CompileError('unsupported', [{ severity: 'error', message, location, remedy }]);
}

/** Stops on source that is not valid CUDA. */
export function invalid(location: Location, message: string, remedy?: string): never {
  throw new CompileError('invalid', [{ severity: 'error', message, location, remedy }]);
}

/** Stops on a request that does not fit the source or the tool. */
export function usageError(message: string, remedy?: string, location?: Location): never {
  throw new CompileError('usage', [{ severity: 'error', message, location, remedy }]);
}

export function invariant(condition: unknown, message: string): asserts condition {
  if (!condition) throw new Error(`invariant broken: ${message}`);
}

/** Ends a switch that has a case for every kind, so that it stops compiling when a kind is added. */
export function unreachable(unhandled: never): never {
  const { kind }: { kind: unknown } = unhandled;
  throw new Error(`invariant broken: unknown kind '${kind}'`);
}

/** `items[index]`, where the IR's shape guarantees that it exists. */
export function at<T>(items: readonly T[], index: number): T {
  const item = items[index < 0 ? items.length + index : index];
  if (item === undefined) invariant(false, `no item at ${index}`);
  return item;
}

/** `map.get(key)`, where the key is known to be present. */
export function lookup<K, V>(map: ReadonlyMap<K, V>, key: K): V {
  const value = map.get(key);
  invariant(value !== undefined, 'missing entry');
  return value;
}

/** Adds an item to the list under `key`, which it starts if need be. */
export function appendTo<K, V>(lists: Map<K, V[]>, key: K, item: V): void {
  const list = lists.get(key);
  if (list) list.push(item);
  else lists.set(key, [item]);
}
