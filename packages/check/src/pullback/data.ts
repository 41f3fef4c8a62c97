/** Finds the arrays and values that a pullback's parameters name, such as `x` or `a.rows[2]`, in a launch's memory. */
import { isFloat, leavesOf, sizeOf, type FieldPath, type Func, type ParameterRole } from '@kerngrad/ir';
import type { Block, Column, Memory } from '../data/memory';
import type { Pullback } from './functions';

export interface Datum {
  /** Absent for a null pointer. */
  readonly block: Block | undefined;
  /** In elements of the pointer's own type. */
  readonly length: number;
  /** The variable that holds it, and the fields that lead from there to its pointer. */
  readonly variable: string;
  readonly fields: FieldPath;
}

export function datumOf({ variables }: Memory, id: string): Datum {
  for (const [variable, holder] of variables) {
    for (const [leaf, { path, type }] of leavesOf(holder.element).entries()) {
      const steps = path.map((step) => (typeof step === 'string' ? `.${step}` : `[${step}]`));
      if (type.kind !== 'pointer' || variable + steps.join('') !== id) continue;
      const block = holder.pointers.find((pointer) => pointer.leaf === leaf)?.target;
      const length = block ? Math.ceil((block.count * sizeOf(block.element)) / sizeOf(type.to)) : 0;
      return { block, length, variable, fields: path.filter((step) => typeof step === 'string') };
    }
  }
  return { block: variables.get(id), length: 1, variable: id, fields: [] };
}

/** The data for which a host function has a parameter in this role. */
export const idsWith = ({ params }: Func, role: ParameterRole): string[] =>
  params.flatMap((param) => (param.role === role && param.of !== undefined ? param.of : []));

/** The columns whose gradients the backward computes for a datum. */
export function gradientColumns(memory: Memory, { shadows }: Pullback, id: string): Column[] {
  const { block, variable, fields } = datumOf(memory, id);
  // An array in a struct may have a shadow of its own, whose fields start at the element.
  const separate = shadows.filter(({ of }) => of === id);
  const [own, lead] = separate.length > 0 ? [separate, []] : [shadows.filter(({ of }) => of === variable), fields];
  const isPicked = (column: Column) => {
    const path = [...lead, ...column.fields.slice(column.block.fields.length)];
    return own.some(({ inputs = [] }) => inputs.some((picked) => picked.every((field, i) => path[i] === field)));
  };
  return block?.columns.filter((column) => isFloat(column.type) && isPicked(column)) ?? [];
}

export const hasGradient = (memory: Memory, pullback: Pullback, column: Column): boolean =>
  idsWith(pullback.backward, 'gradient').some((id) => gradientColumns(memory, pullback, id).includes(column));
