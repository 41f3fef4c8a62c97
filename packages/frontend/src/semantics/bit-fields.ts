// Bit-fields lie over hidden words, from the lowest bit up, and none crosses from one word into the next.
import { isBool, isFloat, refuse, sizeOf, unsignedOf, type Location, type Type } from '@kerngrad/ir';
import type { FieldInfo } from './layout';
import { scalarType, type CType } from './types';

/** Replaces each run of bit-fields by words. */
export function packBitFields(
  groups: readonly FieldInfo[][],
  {
    irType,
    alignmentOf,
    location,
  }: { irType: (type: CType) => Type; alignmentOf: (type: CType) => number; location: Location },
): FieldInfo[][] {
  const packed: FieldInfo[][] = [];
  let word: (FieldInfo & { overlays: FieldInfo[] }) | undefined;
  let used = 0;
  // A neighbour of a smaller type could share a word with them.
  const requireApart = (before: FieldInfo | undefined, after: FieldInfo, bytes: number) => {
    if (before && Math.min(alignmentOf(before.type), alignmentOf(after.type)) < bytes) {
      const message = `the bit-fields beside '${after.name}' may share bytes with a field of a smaller type, which is not supported`;
      refuse(location, message, 'Declare them with a type no larger than those of their neighbours.');
    }
  };
  for (const group of groups) {
    const [field] = group;
    const width = field?.bits?.width;
    const bytes = word ? sizeOf(irType(word.type)) : 0;
    if (field && width === undefined && word && used <= 8 * (bytes - 1)) requireApart(word, field, bytes);
    if (!field || width === undefined) {
      word = undefined;
      packed.push(group);
      continue;
    }
    const own = irType(field.type);
    const storage = unsignedOf(sizeOf(own));
    if (
      own.kind !== 'scalar' ||
      storage.kind !== 'scalar' ||
      isFloat(own) ||
      width > (isBool(own) ? 1 : 8 * sizeOf(own)) ||
      field.initializer
    )
      refuse(
        location,
        `the bit-field '${field.name}' is not supported in this form`,
        'Give it an integer type, and set it in a constructor.',
      );
    if (bytes !== sizeOf(own)) requireApart(packed.at(-1)?.at(-1), field, Math.max(bytes, sizeOf(own)));
    if (!word || used + width > 8 * bytes) {
      const overlays: FieldInfo[] = [];
      word = {
        name: `${field.name}_word`,
        aliases: [],
        type: scalarType(storage.name),
        hidden: true,
        isMutable: false,
        overlays,
        listed: overlays,
      };
      used = 0;
      packed.push([word]);
    }
    const isUnsigned = field.type.kind === 'enum' && field.type.info.isNeverNegative;
    word.overlays.push({ ...field, over: { field: word.name, offset: 0 }, bits: { first: used, width, isUnsigned } });
    used += width;
  }
  return packed;
}
