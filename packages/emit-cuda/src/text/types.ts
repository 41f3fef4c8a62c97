import type { OpaqueType, ScalarType } from '@kerngrad/ir';

export function plainName(type: ScalarType | OpaqueType): string {
  if (type.kind === 'scalar') return type.enumeration ?? type.name;
  return type.role === 'intrinsic' ? `kerngrad::${type.name}` : type.name;
}
