import { memoryOf } from '@kerngrad/analysis';
import { at, functionById, isFloat, isNarrowFloat, pointee, refuse, sameType, sizeOf, widened } from '@kerngrad/ir';
import type { Access } from '@kerngrad/analysis';
import type { Module, Type } from '@kerngrad/ir';
import type { Pullback } from '../call';
import type { Datum } from '../data';

/** The floating-point types that an access reads or writes, itself or in the function that it calls. */
function typesAt(module: Module, { op, pointer }: Access): Type[] {
  if (op.kind !== 'call') return [pointee(pointer)].filter(isFloat);
  const callee = functionById(module, op.callee);
  const params = callee.params.filter((_, i) => op.operands[i] === pointer);
  return memoryOf(module, callee)
    .accessesIn(callee.body)
    .filter(({ place }) => params.some(({ value }) => value === place.root.value))
    .flatMap((access) => typesAt(module, access));
}

/** The elements of a seed or a gradient, and those of its shadow. Behind a `void*`, the kernel's casts tell. */
export function elementsOf({ module }: Pullback, datum: Datum, isWidened: boolean): readonly [Type, Type] {
  const { element, accesses } = datum;
  if (!isWidened) return [element, element];
  if (sizeOf(element) > 1) return [element, widened(element)];
  const types = accesses.flatMap((access) => typesAt(module, access));
  const narrow = types.find(isNarrowFloat);
  if (!narrow) return [element, element];
  if (types.every((type) => sameType(type, narrow))) return [narrow, widened(narrow)];
  return refuse(
    at(accesses, 0).op.location,
    `'${datum.id}' is read as several floating-point types, so a pullback cannot tell how to round its gradient`,
    'Make the type a template parameter, or use --mode reverse.',
  );
}
