import type { RunnerKind } from '../run/runner';
import type { TempFolder } from '../run/temp-folder';
import { openOpenCl } from './opencl';
import type { Runtime } from './runtime';
import { openVulkan } from './vulkan';
import { openWebGpu } from './webgpu';

/** Opens a GPU where there is one, unless `kind` insists. What is missing is a usage error that says what to install. */
export type OpenRuntime = (tempFolder: TempFolder, kind: RunnerKind | undefined) => Promise<Runtime>;

/** By the names that `--target` takes. The other targets are built as C++. */
export const RUNTIMES: Readonly<Partial<Record<string, OpenRuntime>>> = {
  opencl: openOpenCl,
  wgsl: openWebGpu,
  vulkan: openVulkan,
};
