import { innermost, type Declare, type Names, type Style } from '@kerngrad/codegen';
import { alignmentOf, isAggregate, sizeOf, type Type } from '@kerngrad/ir';
import type { Unit } from '../unit/unit';

export function styleOf(unit: Unit): Style {
  function needsRawStorage(type: Type): boolean {
    const element = innermost(type);
    return element.kind === 'struct' && !unit.canDeclare(element);
  }

  function allocate({ target, shared, zeroed, alignment = 1 }: Declare, name: string, names: Names): string[] {
    const { type } = target;
    const space = shared ? '__shared__ ' : '';
    const zeros = !zeroed ? '' : isAggregate(type) || type.kind !== 'scalar' || sizeOf(type) === 2 ? ' = {}' : ' = 0';
    const aligned = alignment > alignmentOf(type) ? `__align__(${alignment}) ` : '';
    if (!needsRawStorage(type)) return [`${space}${aligned}${unit.declare(type, name)}${zeros}`];
    const storage = names.claim(`${name}_storage`);
    const spelled = unit.declare(type, '');
    return [
      `${space}__align__(${Math.max(alignmentOf(type), alignment, 16)}) unsigned char ${storage}[sizeof(${spelled})]${zeros}`,
      `${unit.declare(type, `&${name}`)} = *(${unit.declare(type, '*')})${storage}`,
    ];
  }

  return { declare: unit.declare, allocate, mapsLines: unit.mapsLines };
}
