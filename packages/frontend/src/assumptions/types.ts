// What the reached code assumes of the sizes and layouts of its types.
import { walk, type Assumption, type Module, type StructType, type Type } from '@kerngrad/ir';
import type { Token } from '../preprocess';
import { PRELUDE_FILE, classBody } from '../semantics/classes';
import { classOf, fieldsOf } from '../semantics/layout';

const isLong = (type: Type) => type.kind === 'scalar' && /^(unsigned )?long$/.test(type.name);
const isPlainChar = (type: Type) => type.kind === 'scalar' && type.name === 'char';

/** The types of the module's values. */
function typesIn({ functions, globals }: Module): Set<Type> {
  const types = new Set(globals.map(({ type }) => type));
  for (const { params, body } of functions) {
    for (const { value } of params) types.add(value.type);
    walk(body, ({ operands, results }) => {
      for (const { type } of operands) types.add(type);
      for (const { type } of results) types.add(type);
    });
  }
  return types;
}

/** The types, and all that they hold or, if asked, point at. */
function withParts(types: Iterable<Type>, followsPointers: boolean): Type[] {
  const all = new Set(types);
  for (const type of all) {
    if (type.kind === 'pointer' && followsPointers) all.add(type.to);
    if (type.kind === 'array') all.add(type.element);
    if (type.kind === 'struct') for (const field of type.fields) all.add(field.type);
  }
  return [...all];
}

const isUsers = (type: StructType) => classOf(type)?.location.file !== PRELUDE_FILE;

/** We only model some of the library's types, and do not lay them out as it does. */
const isModelled = (type: Type) =>
  type.kind === 'opaque' || (type.kind === 'struct' && !isUsers(type) && !classOf(type)?.spellable);

/** `offsetof` is only meant for such a type. */
function hasStandardLayout(type: Type): boolean {
  const info = type.kind === 'struct' ? classOf(type) : undefined;
  if (!info) return true;
  const isPlain = fieldsOf(info).every((field) => !field.hidden && field.type.kind !== 'reference');
  return isPlain && classBody(info).bases.length === 0;
}

function layoutOf(type: StructType, isMeasured: boolean, macroNames: ReadonlySet<string>): Assumption[] {
  const parts = withParts([type], false);
  if (!classOf(type)?.spellable || !isUsers(type)) return [];
  // The source may know `std` only as `cuda::std`.
  if (!isMeasured && (type.fields.length === 0 || parts.some(isModelled) || /\bstd::/.test(type.name))) return [];
  const names = parts.every(hasStandardLayout) ? type.fields.slice(1).map(({ name }) => name) : [];
  // A compiler that imitates the device may do without CUDA's alignments.
  const isAligned = parts.some((part) => part.kind === 'struct' && (!isUsers(part) || part.alignment !== undefined));
  const fields = names.filter((name) => !macroNames.has(name));
  return [{ kind: 'layout', type, fields, isDeviceOnly: isAligned && !isMeasured }];
}

/** The user's structs whose layout `typeAssumptions` cannot assert in full. A closure has none that a program can see. */
export const unnameableStructs = (module: Module, measured: ReadonlySet<Type>): StructType[] =>
  withParts([...typesIn(module), ...measured], true).flatMap((type) => {
    const info = type.kind === 'struct' && isUsers(type) ? classOf(type) : undefined;
    if (type.kind !== 'struct' || !info || info.captures) return [];
    return info.spellable && withParts([type], false).every(hasStandardLayout) ? [] : [type];
  });

/** `measured` are the operands of `sizeof` and `alignof`, and `tokens` the reached code, for what has been folded. */
export function typeAssumptions(
  module: Module,
  measured: ReadonlySet<Type>,
  tokens: readonly Token[],
  macroNames: ReadonlySet<string>,
): Assumption[] {
  const values = [...typesIn(module)];
  const all = withParts([...values, ...measured], true);
  const measuredParts = new Set(withParts(measured, false));
  const layouts = all.flatMap((type) =>
    type.kind === 'struct' ? layoutOf(type, measuredParts.has(type), macroNames) : [],
  );
  const text = tokens.map((token) => token.text).join(' ');
  const usesLong = all.some(isLong) || /(?<!long )\blong\b(?! long)/.test(text);
  const foldsChar = /(?<!signed |sizeof \( )\bchar (?:[)>({]|\w+ =)|'\\(?:x[89a-f]\w|[23]\d\d)'/i.test(text);
  return [
    ...layouts,
    ...(usesLong ? [{ kind: 'wide-long', isDeviceOnly: false } as const] : []),
    ...(values.some(isPlainChar) || foldsChar ? [{ kind: 'signed-char', isDeviceOnly: false } as const] : []),
  ];
}
