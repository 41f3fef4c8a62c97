// The fields of a class, and the IR's view of each type.
import * as ir from '@kerngrad/ir';
import { at, refuse, invalid } from '@kerngrad/ir';
import {
  CONSTRUCTOR,
  DESTRUCTOR,
  type ClassSyntax,
  type Initializer,
  type TemplateArgumentSyntax,
} from '../syntax/ast';
import type { Piece } from '../syntax/split';
import { packBitFields } from './bit-fields';
import { CLASS_NUMBER, classBody, isPolymorphic } from './classes';
import { splitMembers, variablesOf } from './declare';
import { deeper, memoize } from './lazily';
import { lookupIn } from './lookup';
import { refuseFunctionPointer, resolveType } from './resolve-type';
import type { FunctionEntity, Scope } from './scope';
import { resolveArgument } from './templates';
import {
  SIZE,
  arrayType,
  identical,
  isObjectAggregate,
  isSpellable,
  scalarType,
  spellType,
  type CType,
  type ClassInfo,
} from './types';

export interface FieldInfo {
  readonly name: string;
  /** The other members of a union whose members all have one type. */
  readonly aliases: readonly string[];
  readonly type: CType;
  readonly hidden: boolean;
  readonly isMutable: boolean;
  readonly initializer?: Initializer | undefined;
  /** What `alignas` asks for, on it or on a member of its union. */
  readonly alignment?: number;
  /** The most that its type's alignment counts for, in a packed class. */
  readonly packing?: number;
  /** Where an unnamed struct or union starts at this field, or ends just before it: the fields that align that. */
  readonly alignedLike?: readonly FieldInfo[];
  /** The members of a union that lie over this field and those after it. */
  readonly overlays?: readonly FieldInfo[];
  /** For such a member: how many bytes after the start of which field it begins. */
  readonly over?: { readonly field: string; readonly offset: number };
  /** For a bit-field: where it lies in the word that it is over. */
  readonly bits?: { readonly first: number; readonly width: number; readonly isUnsigned?: boolean };
  /** On the fields that hold a union whose first member is another: that member, which a braced list initialises. */
  readonly listed?: readonly FieldInfo[];
}

const asStruct = (fields: readonly FieldInfo[]): ir.StructType => ({
  kind: 'struct',
  name: '',
  fields: fields.map((field) => irField(field, 1)),
});

/** Whether copying its scalars copies all of its bytes. */
function isDense(type: ir.Type): boolean {
  if (type.kind === 'array') return isDense(type.element);
  if (type.kind !== 'struct') return !ir.isBool(type);
  const bytes = type.fields.reduce((sum, field) => sum + ir.sizeOf(field.type), 0);
  return bytes === ir.sizeOf(type) && type.fields.every((field) => isDense(field.type));
}

/** The size of its narrowest float. */
function grainOf(type: ir.Type): number {
  if (type.kind === 'array') return grainOf(type.element);
  if (type.kind === 'struct') return Math.min(...type.fields.map((field) => grainOf(field.type)));
  return ir.isFloat(type) ? ir.sizeOf(type) : Number.MAX_SAFE_INTEGER;
}

/** The fields that stand for a union: a member that fills it, with floats if there is one, or else words. */
function storageOf(alternatives: readonly (readonly FieldInfo[])[]): readonly FieldInfo[] {
  const structs = alternatives.map(asStruct);
  const alignment = Math.max(...structs.map(ir.alignmentOf));
  const bytes = Math.ceil(Math.max(...structs.map(ir.sizeOf)) / alignment) * alignment;
  const [best] = structs
    .filter((struct) => ir.sizeOf(struct) === bytes && isDense(struct))
    .toSorted((a, b) => grainOf(a) - grainOf(b));
  if (best) return at(alternatives, structs.indexOf(best));
  const word = scalarType(alignment === 1 ? 'unsigned char' : alignment === 2 ? 'unsigned short' : 'unsigned');
  const type = arrayType(word, bytes / Math.min(alignment, 4));
  return [{ name: `${alternatives.flat()[0]?.name}_words`, aliases: [], type, hidden: true, isMutable: false }];
}

function mergeUnion(alternatives: readonly (readonly FieldInfo[])[], location: ir.Location): FieldInfo[] {
  const [first = []] = alternatives;
  const agrees = (a: readonly FieldInfo[], b: readonly FieldInfo[]) =>
    a.length === b.length &&
    a.every(({ type, overlays }, i) => identical(type, at(b, i).type) && (a === b || !overlays));
  const storage = alternatives.every((other) => agrees(other, first)) ? first : storageOf(alternatives);
  const others = alternatives.filter((other) => other !== storage);
  if (others.flat().some(({ initializer }) => initializer))
    refuse(location, 'a default initializer on this member of a union is not supported', 'Set it in a constructor.');
  const overlays = others
    .filter((other) => !agrees(other, storage))
    .flatMap((other) => {
      const offsets = ir.fieldOffsets(asStruct(other));
      const offsetOf = (name: string) => at(offsets, other.map((field) => field.name).indexOf(name));
      const over = (offset: number) => ({ field: at(storage, 0).name, offset });
      return other.flatMap((field, i) => [
        { ...field, overlays: [], over: over(at(offsets, i)) },
        ...(field.overlays ?? []).map((inner) => ({
          ...inner,
          over: over(offsetOf(field.name) + (inner.over?.offset ?? 0)),
        })),
      ]);
    });
  const listed = overlays.filter(({ name }) => first.some((field) => field.name === name));
  return storage.map((field, i) => ({
    ...field,
    ...(i === 0 && { alignment: Math.max(...alternatives.flat().map(({ alignment = 1 }) => alignment)) }),
    aliases: [
      ...field.aliases,
      ...others
        .filter((other) => agrees(other, storage))
        .flatMap((other) => [at(other, i).name, ...at(other, i).aliases]),
    ],
    ...(i === 0 && overlays.length > 0 && { overlays: [...(field.overlays ?? []), ...overlays] }),
    ...(listed.length > 0 && { listed: i === 0 ? listed : [] }),
  }));
}

/** One list per declarator, or per anonymous struct or union. */
function readFields(
  members: readonly Piece[],
  scope: Scope,
  startsHidden: boolean,
  isUnion: boolean,
  location: ir.Location,
): FieldInfo[][] {
  let hidden = startsHidden;
  const unnamed = new Set<readonly FieldInfo[]>();
  const declared = members.flatMap((chunk): FieldInfo[][] => {
    if (chunk.kind === 'access') hidden = chunk.hidden;
    if (chunk.kind !== 'declaration' || chunk.modifiers.has('static') || chunk.modifiers.has('friend')) return [];
    const { location } = at(chunk.tokens, 0);
    if (chunk.members && chunk.names.length === 0) {
      const overlaps = chunk.tokens.some(({ text }, i) => i < 2 && text === 'union');
      const inner = readFields(splitMembers(chunk.members, undefined), scope, hidden, overlaps, location);
      const group = overlaps ? mergeUnion(inner, location) : inner.flat();
      unnamed.add(group);
      return [group];
    }
    if (!chunk.names.some(({ category }) => category === 'variable')) return [];
    const { declarators, alignments = [] } = variablesOf({ chunk, scope });
    return declarators.map(({ name, type, initializer, width }) => {
      const bits = width && { first: 0, width: Number(scope.program.evaluator.constantInteger(width, scope)) };
      return [
        {
          name,
          aliases: [],
          type: resolveType(type, scope),
          hidden,
          isMutable: chunk.modifiers.has('mutable'),
          initializer,
          ...(bits && { bits }),
          ...(alignments.length > 0 && { alignment: alignmentOf(alignments, scope) }),
        },
      ];
    });
  });
  const pack = (some: readonly FieldInfo[][]) => packBitFields(some, { irType, alignmentOf: typeAlignment, location });
  const groups = isUnion ? declared.flatMap((group) => pack([group])) : pack(declared);
  return groups.map((group, i) => {
    const alignedLike = [groups[i - 1] ?? [], group].filter((each) => unnamed.has(each)).flat();
    return group.map((field, j) => (j === 0 && alignedLike.length > 0 ? { ...field, alignedLike } : field));
  });
}

/** The `#pragma pack` that holds for a class. */
function packingOf({ body, location }: ClassSyntax): number | undefined {
  const packing = body.at(-1)?.packing;
  if (body.some((token) => token.text === ';' && token.packing !== packing)) {
    refuse(location, '#pragma pack inside a struct is not supported', 'Put it before the outermost struct.');
  }
  return packing;
}

function classNumberOf(info: ClassInfo): FieldInfo[] {
  const { bases } = classBody(info);
  if (!isPolymorphic(info) || (bases[0] && isPolymorphic(bases[0]) && !bases.slice(1).some(isPolymorphic))) return [];
  if (bases.some((base) => fieldsOf(base).length > 0))
    refuse(
      info.location,
      `the virtual functions of '${info.name}' must all come from its first base`,
      'Make the other bases fields.',
    );
  return [{ name: CLASS_NUMBER, aliases: [], type: SIZE, hidden: true, isMutable: false }];
}

export const ownFields = memoize((info: ClassInfo): readonly FieldInfo[] => {
  if (info.captures) return info.captures.map((each) => ({ ...each, aliases: [], hidden: false, isMutable: false }));
  const { syntax, scope, members } = classBody(info);
  const groups = readFields(members, scope, syntax?.key === 'class', syntax?.key === 'union', info.location);
  const fields =
    syntax?.key === 'union' ? mergeUnion(groups, info.location) : [...classNumberOf(info), ...groups.flat()];
  const limit = syntax && packingOf(syntax);
  const packing = syntax?.isPacked ? 1 : limit;
  if (packing === undefined) return fields;
  if (fields.some(({ overlays }) => overlays?.some(({ bits }) => bits)))
    refuse(info.location, 'bit-fields in a packed struct are not supported', 'Use shifts and masks on whole integers.');
  const disputed = fields.find(({ alignment = 1 }) => alignment > (limit ?? Infinity));
  if (disputed) {
    const message = `compilers differ on whether #pragma pack overrides the alignment of the field '${disputed.name}'`;
    refuse(info.location, message, 'Remove one of the two.');
  }
  return fields.map((field) => ({ ...field, packing }));
});

/** Inherited fields come first. */
export const fieldsOf = memoize((info: ClassInfo): readonly FieldInfo[] => {
  const { syntax, bases } = classBody(info);
  const inherited = bases.flatMap((base, i) => {
    const modifiers = syntax?.bases[i]?.modifiers;
    const isPublic = modifiers?.has('public') || (syntax?.key === 'struct' && modifiers?.size === 0);
    return fieldsOf(base).map((field) => (isPublic ? field : { ...field, hidden: true }));
  });
  const fields = [...inherited, ...ownFields(info)];
  if (new Set(fields.map(({ name }) => name)).size < fields.length) {
    refuse(info.location, `'${info.name}' has two fields of one name`, 'Rename the one that hides the other.');
  }
  return fields;
});

export const findField = (info: ClassInfo, name: string): FieldInfo | undefined =>
  fieldsOf(info)
    .flatMap((field) => [field, ...(field.overlays ?? [])])
    .find((field) => field.name === name || field.aliases.includes(name));

/** The members of this name that the source wrote, rather than left to the compiler with `= default`. */
export const userMembers = (info: ClassInfo, name: string): FunctionEntity[] =>
  lookupIn(classBody(info).scope, name).flatMap((entity) =>
    entity.kind === 'function' && entity.chunk?.tokens.at(-2)?.text !== 'default' ? [entity] : [],
  );

/** Whether a default-initialised object runs no code at all. */
export function isTriviallyCreated(type: CType): boolean {
  if (type.kind === 'array') return isTriviallyCreated(type.element);
  if (type.kind !== 'class') return type.kind !== 'reference';
  const { info } = type;
  const constructors = lookupIn(classBody(info).scope, CONSTRUCTOR);
  const isDefaulted = ({ chunk }: FunctionEntity) =>
    /\( (void )?\) .*= default/.test(chunk?.tokens.map(({ text }) => text).join(' ') ?? '');
  return (
    !isPolymorphic(info) &&
    (constructors.length === 0 || constructors.some((each) => each.kind === 'function' && isDefaulted(each))) &&
    classBody(info).bases.every((base) => isTriviallyCreated({ kind: 'class', info: base })) &&
    ownFields(info).every((field) => !field.initializer && isTriviallyCreated(field.type))
  );
}

/** The class's own destructor, if that does something on the device. */
export const ownDestructor = (info: ClassInfo): FunctionEntity | undefined =>
  userMembers(info, DESTRUCTOR).find(
    ({ chunk, home }) => home.owner === info && chunk?.modifiers.has('__device__') && chunk.body?.length !== 2,
  );

const destroys = memoize(
  (info: ClassInfo): boolean =>
    ownDestructor(info) !== undefined ||
    classBody(info).bases.some(destroys) ||
    ownFields(info).some((field) => hasDestructor(field.type)),
);

/** Whether code runs at the end of such an object's life. */
export function hasDestructor(type: CType): boolean {
  return type.kind === 'array' ? hasDestructor(type.element) : type.kind === 'class' && destroys(type.info);
}

export function alignmentOf(alignments: readonly TemplateArgumentSyntax[], scope: Scope): number {
  const asked = alignments.map((syntax) => {
    const argument = resolveArgument(syntax, scope);
    if (argument?.kind === 'type') return ir.alignmentOf(irType(argument.type));
    return argument?.kind === 'constant' ? Number(argument.value.value) : 1;
  });
  return Math.max(1, ...asked);
}

/** It does not follow pointers, which may lead back to the struct that is being laid out. */
function typeAlignment(type: CType): number {
  if (type.kind === 'array') return typeAlignment(type.element);
  return ir.alignmentOf(type.kind === 'pointer' || type.kind === 'reference' ? ir.pointerTo(ir.VOID) : irType(type));
}

/** What a field needs beyond its own type's alignment. A union is as aligned as its most aligned member. */
function extraAlignment({ alignment = 1, overlays = [], alignedLike = [], packing = Infinity }: FieldInfo): number {
  const others = [...overlays, ...alignedLike].flatMap((each) => [typeAlignment(each.type), extraAlignment(each)]);
  return Math.max(alignment, ...others.map((each) => Math.min(packing, each)));
}

/** Whether a derived class leaves the padding at the end of this one alone, as it does for the structs of C. */
function keepsTailPadding(type: CType): boolean {
  if (type.kind === 'array') return keepsTailPadding(type.element);
  if (type.kind !== 'class') return type.kind !== 'reference';
  const { info } = type;
  return (
    classBody(info).bases.length === 0 &&
    [CONSTRUCTOR, DESTRUCTOR, 'operator='].every((name) => userMembers(info, name).length === 0) &&
    ownFields(info).every((field) => !field.hidden && !field.initializer && keepsTailPadding(field.type))
  );
}

/** By the index of a field: the alignment that it needs because a base class starts there, or ends just before. */
function baseBoundaries(info: ClassInfo): Map<number, number> {
  const boundaries = new Map<number, number>();
  const raise = (index: number, alignment: number) =>
    boundaries.set(index, Math.max(alignment, boundaries.get(index) ?? 1));
  let start = 0;
  for (const base of classBody(info).bases.filter((each) => fieldsOf(each).length > 0)) {
    const alignment = ir.alignmentOf(structOf(base));
    for (const [index, inner] of baseBoundaries(base)) raise(start + index, inner);
    if (start > 0) raise(start, alignment);
    start += fieldsOf(base).length;
    if (keepsTailPadding({ kind: 'class', info: base })) raise(start, alignment);
  }
  return boundaries;
}

function irField(field: FieldInfo, boundary: number): ir.Field {
  const { name, hidden, packing } = field;
  const alignment = Math.max(extraAlignment(field), boundary);
  return {
    name,
    type: irType(field.type),
    ...(hidden && { hidden }),
    ...(packing !== undefined && { packing }),
    ...(alignment > Math.min(typeAlignment(field.type), packing ?? Infinity) && { alignment }),
  };
}

const structs = new WeakMap<ClassInfo, ir.Type>();
const classes = new WeakMap<ir.Type, ClassInfo>();

/** The class that a struct of the IR was made from. */
export const classOf = (type: ir.StructType): ClassInfo | undefined => classes.get(type);

function structOf(info: ClassInfo): ir.Type {
  const known = structs.get(info);
  if (known) return known;
  const { syntax, scope, bases } = classBody(info);
  if (!syntax && !info.captures) return { kind: 'opaque', name: info.name, bytes: 1 };
  const own = fieldsOf(info);
  const holdsItself = (type: CType): boolean =>
    deeper(scope.program, info.location, () => {
      if (type.kind === 'array') return holdsItself(type.element);
      return (
        type.kind === 'class' && (type.info === info || fieldsOf(type.info).some((field) => holdsItself(field.type)))
      );
    });
  if (own.some(({ type }) => isObjectAggregate(type) && holdsItself(type)))
    invalid(info.location, `'${info.name}' holds itself`);
  const alignment = Math.max(
    alignmentOf(syntax?.alignments ?? [], scope),
    ...bases.map((base) => ir.alignmentOf(structOf(base))),
    ...own.map((field) => extraAlignment({ ...field, alignedLike: [] })),
  );
  const declarable =
    info.spellable &&
    isTriviallyCreated({ kind: 'class', info }) &&
    !destroys(info) &&
    !own.some(({ type }) => type.isConst);
  // The fields are added afterwards, since one of them may point back at this struct.
  const fields: ir.Field[] = [];
  const struct: ir.StructType = {
    kind: 'struct',
    name: info.name,
    fields,
    ...(alignment > 1 && { alignment }),
    ...(!declarable && { declarable }),
  };
  structs.set(info, struct);
  classes.set(struct, info);
  try {
    const boundaries = baseBoundaries(info);
    fields.push(...own.map((field, i) => irField(field, boundaries.get(i) ?? 1)));
  } catch (error) {
    structs.delete(info);
    throw error;
  }
  return struct;
}

/** A reference is the address of what it refers to. */
export function irType(type: CType): ir.Type {
  switch (type.kind) {
    case 'void':
      return ir.VOID;
    case 'nullptr':
      return ir.pointerTo(ir.VOID);
    case 'function':
    case 'overloads':
      return refuseFunctionPointer(type.location);
    case 'scalar':
      return ir.scalar(type.name);
    case 'enum':
      return {
        ...ir.scalar(type.info.underlying),
        ...(type.info.name !== undefined && { enumeration: type.info.name }),
      };
    case 'pointer':
    case 'reference':
      if (
        type.kind === 'pointer' &&
        type.to.kind === 'function' &&
        [type.to.result, ...type.to.parameters].every(isSpellable)
      )
        return ir.pointerTo({ kind: 'opaque', name: `__typeof__(${spellType(type.to)})`, bytes: 1 });
      return {
        ...ir.pointerTo(irType(type.to)),
        ...(type.to.isConst && { readOnly: true }),
        ...(type.to.isVolatile && { volatile: true }),
      };
    case 'array':
      return ir.arrayOf(irType(type.element), type.length ?? 0);
    case 'class':
      return structOf(type.info);
    case 'opaque':
      return { kind: 'opaque', name: type.name, bytes: type.bytes, alignment: type.alignment, role: type.role };
  }
}
