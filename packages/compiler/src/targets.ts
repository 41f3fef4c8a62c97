import { cudaBackend, type Backend } from '@kerngrad/emit-cuda';
import { usageError } from '@kerngrad/ir';

/** A back end in a package of its own is imported here, so that only a run that asks for it loads it. */
const LOADERS = {
  cuda: async () => cudaBackend,
  wgsl: async () => (await import('@kerngrad/emit-wgsl')).wgslBackend,
} satisfies Record<string, () => Promise<Backend>>;

export type TargetName = keyof typeof LOADERS;

export const TARGET_NAMES = Object.keys(LOADERS) as readonly TargetName[];

/** Gives the value for the `target` option of `differentiate`. */
export async function loadTarget(name: TargetName): Promise<Backend> {
  if (!TARGET_NAMES.includes(name)) usageError(`there is no target '${name}'`, `use one of ${TARGET_NAMES.join(', ')}`);
  return LOADERS[name]();
}

/** The back end that the `target` option asks for. */
export function backendOf({ target = cudaBackend }: { readonly target?: Backend | undefined }): Backend {
  if (typeof target?.emit !== 'function')
    usageError("the 'target' option must be a back end", "write target: await loadTarget('NAME')");
  return target;
}
