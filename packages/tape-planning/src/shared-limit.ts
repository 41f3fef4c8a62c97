import { allOps, pointee, refuse, resultOf, sizeOf } from '@kerngrad/ir';
import type { Func, Target } from '@kerngrad/ir';

export function checkSharedMemory(func: Func, target: Target): void {
  const arrays = allOps(func.body).filter((op) => op.kind === 'alloc' && op.space === 'shared');
  const bytes = arrays.reduce((total, op) => total + sizeOf(pointee(resultOf(op))), 0);
  if (bytes <= target.staticSharedBytes) return;
  refuse(
    arrays[0]?.location ?? func.location,
    `with their shadows, the shared arrays of '${func.name}' take ${bytes} bytes, and ${target.name} allows ${target.staticSharedBytes} of static shared memory`,
    "Make them smaller, or declare them 'extern __shared__', for which the launcher can ask for more.",
  );
}
