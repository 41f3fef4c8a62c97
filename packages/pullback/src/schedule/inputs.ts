import { zeroOf, type Builder, type Operand } from '@kerngrad/ir';
import type { Input } from '../expressions/graph';

/** An input that a function with the kernel's parameters and launch can compute. */
export function valueOfInput(b: Builder, { source }: Input): Operand | undefined {
  switch (source.kind) {
    case 'argument': {
      const { value, passing } = source.parameter;
      return passing === 'value' ? value : b.load(b.leaf(value, source.path));
    }
    case 'present':
      return b.binary('ne', source.parameter.value, zeroOf(source.parameter.value.type));
    case 'extent':
      return b.builtin(source.variable, source.dimension);
    case 'length':
    case 'address':
    case 'choice':
      return undefined;
  }
}
