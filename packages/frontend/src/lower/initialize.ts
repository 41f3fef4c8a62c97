// Initialising, copying and assigning whole objects, leaf by leaf.
import {
  isConstant,
  refuse,
  INT as IR_INT,
  at,
  constant,
  int,
  invalid,
  sizeOf,
  zeroOf,
  type Operand,
} from '@kerngrad/ir';
import { numberOfClass } from '../semantics/virtuals';
import { CLASS_NUMBER, classBody, isPolymorphic } from '../semantics/classes';
import { fieldsOf, irType, isTriviallyCreated, ownFields, userMembers, type FieldInfo } from '../semantics/layout';
import {
  bindsDirectly,
  chooseOverload,
  conversionCost,
  conversionFunction,
  convertingConstructors,
  describeArguments,
  hasUserCopy,
  listConstructors,
  requireOverload,
} from '../semantics/overloads';
import { bind, childScope } from '../semantics/scope';
import {
  SIZE,
  alike,
  arrayType,
  classType,
  constType,
  isObjectAggregate,
  listedItem,
  pointerType,
  qualified,
  spellType,
  unqualified,
  type CType,
  type ClassInfo,
  type TypeOf,
} from '../semantics/types';
import { CONSTRUCTOR, type Initializer } from '../syntax/ast';
import { lowerArguments } from './arguments';
import { writeBits } from './bit-fields';
import type { Context } from './context';
import { bindReference, cannotConvert, convert } from './conversions';
import {
  addressOf,
  lvalue,
  storageOf,
  temporary,
  value,
  type Argument,
  type Expr,
  type List,
  type Place,
} from './values';

type Style = Initializer['style'];

/** Arrays larger than this are filled and copied by a loop. */
export const UNROLLED_BYTES = 512;
const EMPTY: List = { kind: 'list', items: [], designators: [] };

function forEachIndex(cx: Context, type: TypeOf<'array'>, from: number, work: (index: Operand) => void): void {
  const length = type.length ?? 0;
  if ((length - from) * sizeOf(irType(type.element)) <= UNROLLED_BYTES) {
    for (let i = from; i < length; i++) work(int(i));
    return;
  }
  repeat(cx, int(from), int(length), work);
}

/** A loop over the ints from `from` up to `to`. */
export function repeat({ b }: Context, from: Operand, to: Operand, work: (index: Operand) => void): void {
  const counter = b.alloc(IR_INT, 'i');
  b.store(counter, from);
  const iteration = () => {
    work(b.load(counter));
    b.store(counter, b.binary('add', b.load(counter), int(1)));
    return [];
  };
  b.loop([], [], () => b.binary('lt', b.load(counter), to), iteration);
}

/** Runs `work` on the addresses of each scalar in objects of one type, unless `whole` deals with a struct itself. */
export function forEachLeaf(
  cx: Context,
  type: CType,
  addresses: readonly Operand[],
  work: (type: CType, ...addresses: Operand[]) => void,
  isWhole?: (info: ClassInfo) => boolean,
): void {
  const visit = (part: CType, step: (address: Operand) => Operand) =>
    forEachLeaf(cx, part, addresses.map(step), work, isWhole);
  if (type.kind === 'array') {
    forEachIndex(cx, type, 0, (index) => visit(type.element, (address) => cx.b.element(address, index)));
  } else if (type.kind === 'class' && !isWhole?.(type.info)) {
    for (const field of fieldsOf(type.info)) visit(field.type, (address) => cx.b.member(address, field.name));
  } else {
    work(type, ...addresses);
  }
}

function zero(cx: Context, type: CType, address: Operand): void {
  forEachLeaf(cx, type, [address], (leaf, to) => leaf.kind !== 'opaque' && cx.b.store(to, zeroOf(irType(leaf))));
}

/** Copies `from` by the user's constructors or assignments (named by `member`) where its parts have them, else by bits. */
export function copyObject(cx: Context, type: CType, target: Operand, from: Place, member?: string): void {
  const source = from.loaded ?? from.address;
  const isWhole = (info: ClassInfo) => member !== undefined && hasUserCopy(info, member);
  // Loads that stand together can be merged into one wide load.
  const isSmall = sizeOf(irType(type)) <= UNROLLED_BYTES;
  const stores: (() => unknown)[] = [];
  const copyLeaf = (leaf: CType, to: Operand, address: Operand) => {
    if (leaf.kind === 'class' && member !== undefined) {
      const original: Place = { kind: 'object', type: qualified(leaf, from.type), address, category: from.category };
      const request = {
        entities: userMembers(leaf.info, member),
        arguments: [original],
        self: lvalue(unqualified(leaf), to),
      };
      cx.lower.callOverload(cx, requireOverload(request, leaf.info.name, cx.b.location), request);
      return;
    }
    const loaded = cx.b.load(address);
    if (isSmall) stores.push(() => cx.b.store(to, loaded));
    else cx.b.store(to, loaded);
  };
  forEachLeaf(cx, type, [target, source], copyLeaf, isWhole);
  for (const store of stores) store();
}

/** Initialises a field that its constructor or list leaves out: by its own initializer, else as `given` says. */
export function initializeByDefault(
  cx: Context,
  owner: Place,
  info: ClassInfo,
  field: FieldInfo,
  given: readonly Argument[],
): void {
  if (!field.initializer && given.length === 0 && isTriviallyCreated(field.type)) return;
  const address = cx.b.member(owner.address, field.name);
  if (!field.initializer) return initialize(cx, field.type, address, given, 'copy');
  const scope = childScope(classBody(info).scope);
  bind(scope, 'this', { kind: 'local', type: classType(info), address: owner.address, frame: cx.frame });
  initialize(
    cx,
    field.type,
    address,
    lowerArguments({ ...cx, scope }, field.initializer.arguments),
    field.initializer.style,
  );
}

/** Initialises a member of a union, or a bit-field. */
export function initializeField(cx: Context, owner: Place, field: FieldInfo, given: readonly Argument[]): void {
  const address = storageOf(cx, owner, field);
  if (field.bits) writeBits(cx.b, address, field.bits, convert(cx, at(given, 0), field.type).operand);
  else initialize(cx, field.type, address, given, 'direct');
}

/** The items of a braced list that are still to be used. */
interface Cursor {
  readonly list: List;
  next: number;
}

const isAggregate = (type: CType) =>
  type.kind === 'array' ||
  (type.kind === 'class' && userMembers(type.info, CONSTRUCTOR).length === 0 && !isPolymorphic(type.info));

/** Initialises one element from the next item, or from the next few where its own braces are left out. */
function takeItem(cx: Context, type: CType, address: Operand, cursor: Cursor): void {
  const item = cursor.list.items[cursor.next];
  if (item && item.kind !== 'list' && isAggregate(type) && (type.kind === 'array' || !conversionCost(item, type))) {
    fillAggregate(cx, type, address, cursor);
  } else {
    cursor.next += Number(item !== undefined);
    initialize(cx, type, address, [item ?? EMPTY], 'copy');
  }
}

/** Returns how many elements had items, for an array. */
function fillAggregate(cx: Context, type: CType, address: Operand, cursor: Cursor): number {
  const { items, designators } = cursor.list;
  let count = 0;
  if (type.kind === 'array') {
    while (count < (type.length ?? items.length) && cursor.next < items.length)
      takeItem(cx, type.element, cx.b.element(address, int(count++)), cursor);
    forEachIndex(cx, type, count, (index) =>
      initialize(cx, type.element, cx.b.element(address, index), [EMPTY], 'copy'),
    );
  } else if (type.kind === 'class') {
    for (const base of classBody(type.info).bases) takeItem(cx, classType(base), address, cursor);
    const isNext = (field: FieldInfo) =>
      cursor.next < items.length && [undefined, field.name, ...field.aliases].includes(designators[cursor.next]);
    const owner = lvalue(type, address);
    const fields = ownFields(type.info);
    for (const field of fields.filter(({ listed, overlays }) => listed ?? overlays)) {
      if (isTriviallyCreated(field.type)) zero(cx, field.type, cx.b.member(address, field.name));
    }
    for (const field of fields) {
      const designated = field.overlays?.filter(({ name }) => name === designators[cursor.next]) ?? [];
      const isOwn = designators[cursor.next] === field.name;
      for (const member of designated.length > 0 ? designated : isOwn ? [field] : (field.listed ?? [field])) {
        if (isNext(member) && member.bits) initializeField(cx, owner, member, [at(items, cursor.next++)]);
        else if (isNext(member)) takeItem(cx, member.type, storageOf(cx, owner, member), cursor);
        else if (!member.over) initializeByDefault(cx, owner, type.info, member, [EMPTY]);
      }
    }
  }
  return count;
}

/** The length that a list gives to an array declared without one. */
export function lengthFromList(cx: Context, type: TypeOf<'array'>, list: List): number {
  let length = 0;
  cx.b.block(() => (length = fillAggregate(cx, type, cx.b.alloc(irType(type)), { list, next: 0 })));
  return length;
}

/** A `std::initializer_list` points at an unnamed array. */
function fillInitializerList(cx: Context, item: CType, address: Operand, list: List): void {
  const { length } = list.items;
  const items = temporary(cx, arrayType(unqualified(item), Math.max(1, length)));
  list.items.forEach((each, i) => initialize(cx, item, cx.b.element(items.address, int(i)), [each], 'copy'));
  cx.b.store(cx.b.member(address, 'items'), convert(cx, items, pointerType(constType(item))).operand);
  cx.b.store(cx.b.member(address, 'count'), int(length));
}

/** HIP's vectors have a constructor for one number, where CUDA's are aggregates. */
function refuseBroadcast(cx: Context, type: CType, item: List['items'][number]): void {
  const isVector =
    type.kind === 'class' && /^(u?(char|short|int|long|longlong)|float|double)[234]$/.test(type.info.name);
  if (!isVector || (item.kind === 'value' && isConstant(item.operand, 0))) return;
  refuse(
    cx.b.location,
    `HIP gives this value to every component of the '${spellType(type)}', and CUDA only to the first`,
    'List every component.',
  );
}

function initializeFromList(cx: Context, type: CType, address: Operand, list: List): void {
  const [first] = list.items;
  const isCopy =
    list.items.length === 1 &&
    first &&
    first.kind !== 'list' &&
    type.kind === 'class' &&
    bindsDirectly(first.type, type);
  if (isCopy) return initialize(cx, type, address, [first], 'direct');
  const item = listedItem(type);
  if (item) return fillInitializerList(cx, item, address, list);
  if (type.kind === 'class' && !isAggregate(type)) {
    const takers = first ? listConstructors(list.items, type.info) : [];
    if (takers.length > 0) return callConstructor(cx, lvalue(type, address), type.info, [list], takers);
    if (!first && !defaultConstructor(cx, lvalue(type, address), type.info)) zero(cx, type, address);
    return callConstructor(cx, lvalue(type, address), type.info, list.items);
  }
  if (cx.scope.program.warps && first && list.items.length === 1) refuseBroadcast(cx, type, first);
  const cursor = { list, next: 0 };
  fillAggregate(cx, type, address, cursor);
  if (cursor.next < list.items.length) invalid(cx.b.location, `too many initializers for '${spellType(type)}'`);
}

const defaultConstructor = (cx: Context, self: Place, info: ClassInfo) =>
  chooseOverload({ entities: userMembers(info, CONSTRUCTOR), arguments: [], self }, info.name, cx.b.location);

function callConstructor(
  cx: Context,
  self: Place,
  info: ClassInfo,
  given: readonly Argument[],
  entities = userMembers(info, CONSTRUCTOR),
): void {
  const request = { entities, arguments: given, self };
  const overload = chooseOverload(request, info.name, cx.b.location);
  if (overload) {
    cx.lower.callOverload(cx, overload, request);
    // An inherited constructor leaves this class's own fields to their defaults.
    for (const field of overload.instance?.self === info ? [] : ownFields(info))
      initializeByDefault(cx, self, info, field, []);
    return;
  }
  const [only, ...extra] = given;
  if (only?.kind === 'list' && extra.length === 0) return initializeFromList(cx, self.type, self.address, only);
  if (only && info.instanceOf?.template.builtin)
    refuse(
      cx.b.location,
      `making a '${info.name}' from ${describeArguments(given)} is not supported`,
      'Declare it first, and set its parts one by one.',
    );
  if (only) invalid(cx.b.location, `no constructor of '${info.name}' takes ${describeArguments(given)}`);
  for (const base of classBody(info).bases) initialize(cx, classType(base), self.address, [], 'direct');
  for (const field of ownFields(info)) initializeByDefault(cx, self, info, field, []);
}

function initializeClass(
  cx: Context,
  type: TypeOf<'class'>,
  address: Operand,
  given: readonly Argument[],
  style: Style,
): void {
  const self = lvalue(type, address);
  const only = given.length === 1 && given[0]?.kind !== 'list' ? given[0] : undefined;
  if (only?.kind === 'object' && bindsDirectly(only.type, type)) {
    const isElided = only.category === 'temporary' && alike(only.type, type);
    return copyObject(cx, type, address, only, isElided ? undefined : CONSTRUCTOR);
  }
  if (only && convertingConstructors(only, type).length === 0) {
    const conversion = conversionFunction(only, type, style === 'direct');
    if (conversion) return initialize(cx, type, address, [cx.lower.callInstance(cx, conversion, only, [])], style);
    if (style === 'copy') cannotConvert(cx, only, type);
  }
  const converting = only && style === 'copy' ? convertingConstructors(only, type) : undefined;
  callConstructor(
    cx,
    self,
    type.info,
    given,
    converting?.flatMap(({ instance }) => instance?.entity ?? []),
  );
}

/** Makes virtual calls on an object go to the functions of this class. */
export function markClass({ b }: Context, info: ClassInfo, address: Operand): void {
  if (isPolymorphic(info)) b.store(b.member(address, CLASS_NUMBER), constant(irType(SIZE), numberOfClass(info)));
}

/** Initialises the object at `address`. With nothing given, scalars are left undefined; `T()` is given an empty list. */
export function initialize(
  cx: Context,
  declared: CType,
  address: Operand,
  given: readonly Argument[],
  style: Style,
): void {
  const type = unqualified(declared);
  const [first] = given;
  if (!first && isTriviallyCreated(type)) return;
  const list = first?.kind === 'list' && given.length === 1 ? first : undefined;
  if (type.kind === 'class') {
    if (list) initializeFromList(cx, type, address, list);
    else initializeClass(cx, type, address, given, style);
    return markClass(cx, type.info, address);
  }
  if (list && type.kind === 'array') return initializeFromList(cx, type, address, list);
  if (given.length > 1) invalid(cx.b.location, `too many initializers for '${spellType(type)}'`);
  if (type.kind === 'array') {
    if (!first)
      return forEachIndex(cx, type, 0, (index) =>
        initialize(cx, type.element, cx.b.element(address, index), [], style),
      );
    if (first.kind !== 'object' || !alike(first.type, type)) cannotConvert(cx, first, type);
    return copyObject(cx, type, address, first, CONSTRUCTOR);
  }
  if (!first) invalid(cx.b.location, 'a reference needs an initializer');
  if (type.kind === 'opaque' && first.kind === 'list' && first.items.length === 0) return;
  const stored =
    type.kind === 'reference'
      ? addressOf(cx, bindReference(cx, first, type))
      : convert(cx, first, type, style === 'direct');
  cx.b.store(address, stored.operand);
}

/** A new value or temporary object of `type`. */
export function construct(cx: Context, type: CType, given: readonly Argument[], style: Style): Expr {
  const [first = EMPTY, ...others] = given;
  if (!isObjectAggregate(type) && others.length === 0)
    return value(unqualified(type), convert(cx, first, type, style === 'direct').operand);
  if (first.kind === 'object' && first.category === 'temporary' && alike(first.type, type) && others.length === 0)
    return first;
  const place = temporary(cx, type);
  initialize(cx, type, place.address, [first, ...others], style);
  return place;
}

/** Whether passing or returning this type by value copies bits and runs none of the user's code. */
export function isCopiedByBits(type: CType): boolean {
  if (type.kind === 'array') return isCopiedByBits(type.element);
  return (
    type.kind !== 'class' ||
    (!hasUserCopy(type.info, CONSTRUCTOR) &&
      !isPolymorphic(type.info) &&
      fieldsOf(type.info).every((field) => isCopiedByBits(field.type)))
  );
}

/** A copy of the object at `address` with `change` applied to each of its scalars. */
export function mapLeaves(cx: Context, type: CType, address: Operand, change: (leaf: Operand) => Operand): Place {
  const place = temporary(cx, type);
  forEachLeaf(cx, type, [place.address, address], (_, to, from) => cx.b.store(to, change(cx.b.load(from))));
  return place;
}
