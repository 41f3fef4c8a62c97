import { alignmentOf, at, pointee, refuse, sizeOf } from '@kerngrad/ir';
import type { Func, Parameter, Target } from '@kerngrad/ir';

const passedType = ({ passing, value }: Parameter) => (passing === 'copy' ? pointee(value) : value.type);

export function checkParameterBytes({ kind, name, params, location }: Func, target: Target): void {
  const bytes = params
    .map(passedType)
    .reduce((end, type) => Math.ceil(end / alignmentOf(type)) * alignmentOf(type) + sizeOf(type), 0);
  if (kind !== 'kernel' || bytes <= target.parameterBytes) return;
  const largest = at(
    params.toSorted((a, b) => sizeOf(passedType(b)) - sizeOf(passedType(a))),
    0,
  );
  refuse(
    location,
    `with their shadows, the parameters of '${name}' take ${bytes} bytes, and ${target.name} allows a kernel ${target.parameterBytes}`,
    `Pass '${largest.name}' by pointer or keep it in __constant__ memory, or leave it out of --wrt.`,
  );
}
