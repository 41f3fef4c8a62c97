import { usageError, refuse } from '@kerngrad/ir';
import type { Companion, Func } from '@kerngrad/ir';
import type { PassOptions } from '@kerngrad/pipeline';
import { suggestion, type Role } from './roles';

/** Stops on a name in `--batch` that none of the functions has. */
export function checkBatchNames(entries: readonly Func[], { batch = {} }: PassOptions): void {
  const known = new Set(entries.flatMap(({ params }) => params.map(({ name }) => name)));
  const stray = Object.keys(batch).find((name) => !known.has(name));
  if (stray === undefined || entries.length === 0) return;
  const owners = entries.map(({ name }) => `'${name}'`).join(' or ');
  usageError(
    `--batch: '${stray}' is not a parameter of ${owners}`,
    suggestion(stray, [...known]),
    entries[0]?.location,
  );
}

/** The entries that some mode applies to. Only kernels have pullbacks. */
export function servedAmong(entries: readonly Func[], { modes }: PassOptions): readonly Func[] {
  if (modes.some((mode) => mode !== 'pullback')) return entries;
  const kernels = entries.filter(({ kind }) => kind === 'kernel');
  const [first] = entries;
  if (!first || kernels.length > 0) return kernels;
  return usageError(
    `--mode pullback is for kernels, and '${first.name}' is not one`,
    'Name the kernel that calls it, or use --mode reverse.',
    first.location,
  );
}

/** Each member of a batch has its own of the named parameters and of the outputs. */
function batchOf(func: Func, roles: readonly Role[], { batch = {} }: PassOptions): Companion['batch'] {
  const named = Object.entries(batch).filter(([name]) => func.params.some((param) => param.name === name));
  const [first] = named;
  if (!first) return undefined;
  if (func.kind !== 'kernel')
    refuse(func.location, `--batch is for kernels, and '${func.name}' is not one`, 'Batch the kernel that calls it.');
  const outputs = roles.filter((role) => role.outputs.length > 0 && !role.global);
  const own = new Set([...named.map(([name]) => name), ...outputs.map(({ name }) => name)]);
  return { size: first[1], parameters: func.params.map(({ name }) => name).filter((name) => own.has(name)) };
}

/** The public companions that the options ask for. */
export function requestedOf(func: Func, roles: readonly Role[], options: PassOptions): Companion[] {
  const { modes, width, withPrimal } = options;
  const common = { primal: func.id, public: true, batch: batchOf(func, roles, options) };
  return [
    ...(common.batch ? [{ ...common, mode: 'forward', order: 0 } as const] : []),
    ...modes.flatMap((mode): Companion[] => {
      if (mode !== 'pullback') return [{ ...common, mode, width, withPrimal: withPrimal && mode === 'reverse' }];
      return func.kind === 'kernel' ? [{ primal: func.id, public: true, mode: 'reverse', purpose: 'pullback' }] : [];
    }),
    ...(options.order === 2 ? [{ ...common, mode: 'reverse', order: 2, withPrimal } as const] : []),
  ];
}
