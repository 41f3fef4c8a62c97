import { isBool, isFloat, isSigned, sizeOf, type Type } from '@kerngrad/ir';

/** A short integer is held in a word, a 16-bit float as the float that it equals, and a long integer in two words. */
export function typeText(type: Type): string {
  switch (type.kind) {
    case 'array':
      return `array<${typeText(type.element)}, ${type.length}>`;
    case 'scalar':
      if (isBool(type)) return 'bool';
      if (isFloat(type)) return 'f32';
      return sizeOf(type) === 8 ? 'vec2u' : isSigned(type) ? 'i32' : 'u32';
    case 'opaque':
      return type.name.replace(/<.*/, '');
    case 'pointer':
    case 'struct':
      throw new Error(`a ${type.kind} cannot be printed as WGSL`);
  }
}
