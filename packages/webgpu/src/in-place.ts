// WebGPU forbids binding a buffer twice if a kernel writes it. So the kernel is compiled again, with one name for both arrays.
import { withOnly } from './entry-point';

/** From the name of each array that goes unbound, to that of the array which stands for it. */
export type Merges = Readonly<Record<string, string>>;

/** The output with only this entry point. Outside the entry points, an array is named only in atomics. */
export function withMerges(code: string, entryPoint: string, merges: Merges): string {
  const merged = (name: string) => (Object.hasOwn(merges, name) ? `${merges[name]}` : name);
  // Threads may now pass data through an array that seemed to be only read or only written.
  const rewrite = (kernel: string) =>
    kernel
      .replace(/(?<![\w.])\w+(?=\[)/g, merged)
      .replace(/(storageBarrier\(\);\s*)?workgroupBarrier\(\);/g, 'storageBarrier(); workgroupBarrier();');
  return withOnly(code, entryPoint, rewrite).replace(/(?<=\batomic\w+\(&)\w+(?=\[)/g, merged);
}
