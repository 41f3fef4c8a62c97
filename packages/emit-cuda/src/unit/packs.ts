import type { Parameter } from '@kerngrad/ir';

/** The type of the C++ parameter that holds this one, given its own type without any reference. */
export function packType({ pack = [], passing, value: { type } }: Parameter, member: string): string {
  const packed = pack.reduceRight((inner, { size }) => `kerngrad::Pack<${inner}, ${size}>`, member.trim());
  if (passing !== 'reference') return packed;
  return `${type.kind === 'pointer' && type.readOnly ? 'const ' : ''}${packed}&`;
}

/** What follows the pack's name to pick this parameter out of it. */
export const subscriptsOf = ({ pack = [] }: Parameter): string => pack.map(({ index }) => `[${index}]`).join('');
