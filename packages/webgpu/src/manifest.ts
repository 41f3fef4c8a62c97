import type { ArgumentEntry, DataArgument, KernelEntry } from '@kerngrad/codegen';

/** An argument that the kernel never uses has neither a binding nor an offset. */
export type WgslArgument = ArgumentEntry & {
  /** The C++ type of a value, or of all the numbers in a buffer. */
  readonly scalar?: string;
  /** A buffer's, in group 0. */
  readonly binding?: number;
  readonly access?: 'read' | 'read_write';
  /**
   * In the uniform at binding 1: where a value goes. For a buffer whose address the kernel tests, where an i32 goes that
   * is 0 for null, and otherwise positive and equal only for the same buffer.
   */
  readonly offset?: number;
  /** The kernel only tests that this buffer is no other argument, so null may stand for it. */
  readonly optional?: boolean;
};

export interface WgslKernel extends KernelEntry {
  /** It differs from the name where WGSL has a use for that. */
  readonly entryPoint: string;
  readonly arguments: readonly WgslArgument[];
  readonly staticSharedBytes: number;
}

export const isWgsl = (kernel: KernelEntry): kernel is WgslKernel => 'entryPoint' in kernel;

/** As the CUDA source would name it: `x_b`, `atoms.position` or `x_d[1]`. */
export const nameOf = ({ variable, path }: DataArgument): string =>
  variable + path.map((step) => (typeof step === 'string' ? `.${step}` : `[${step}]`)).join('');

/** What a status other than 0 means. */
export const trapMessage = ({ name, traps }: KernelEntry, status: number): string =>
  traps[status - 1] ?? `the lanes of ${name} do not stay together on this device; run it without subgroups`;
