import { cudaBackend, hipBackend, type Backend } from '@kerngrad/emit-cuda';
import { wavefrontOf } from '@kerngrad/frontend';
import { usageError } from '@kerngrad/ir';

export type TargetName = 'cuda' | 'hip' | 'wgsl' | 'vulkan' | 'opencl';

/** A back end in a package of its own is imported here, so that only a run that asks for it loads it. */
const LOADERS: Readonly<Record<TargetName, () => Promise<Backend>>> = {
  cuda: async () => cudaBackend,
  hip: async () => hipBackend,
  wgsl: async () => (await import('@kerngrad/emit-wgsl')).wgslBackend,
  vulkan: async () => (await import('@kerngrad/emit-wgsl')).vulkanBackend,
  opencl: async () => (await import('@kerngrad/emit-opencl')).openClBackend,
};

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

/** What the source is read for. An AMD card goes with HIP, and with no other target. */
export function architectureOf(options: {
  readonly target?: Backend | undefined;
  readonly arch?: string | undefined;
}): string | undefined {
  const { name, architecture } = backendOf(options);
  const { arch = architecture } = options;
  if (wavefrontOf(arch) && !architecture) usageError(`${arch} is an architecture of AMD's`, 'add --target hip');
  if (!wavefrontOf(arch) && architecture)
    usageError(
      `'${arch}' is not an architecture for --target ${name}`,
      'name one as hipcc does, such as gfx90a or gfx1030',
    );
  return arch;
}
