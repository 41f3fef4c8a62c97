import type { Type } from './types';

/** An object that carries its own hash. Copies may share one, and it may be missing: that only costs time. */
export interface Numbered {
  readonly type: Type;
  readonly serial?: number | undefined;
}

let latest = 0;

/** Stays a small integer, which is cheaper to hold. */
export const nextSerial = (): number => (latest = (latest + 1) & 0x3fffffff);

const GROWTH = 4;
const NO_INDEX = new Int32Array(1);

/**
 * A `Map` for keys with serial numbers. Objects that were made together sit together in it, so a walk over a long
 * function stays in the processor's cache.
 */
export class SerialMap<Key extends Numbered, Item> implements Map<Key, Item> {
  size = 0;
  /** Key and item side by side, in order of insertion. An entry is the position of its item; a deleted one has no key. */
  private slots: unknown[] = [];
  private end = 0;
  /** The buckets' latest entries; then, laid out as `slots`, each entry's serial and the one before it in its bucket. */
  private index = NO_INDEX;
  private buckets = 1;

  constructor(entries?: Iterable<readonly [Key, Item]>) {
    if (entries) for (const [key, item] of entries) this.set(key, item);
  }

  get [Symbol.toStringTag](): string {
    return 'SerialMap';
  }

  /** 0 if there is none. */
  private find(key: Key): number {
    const { index, slots, buckets } = this;
    let entry = index[(key.serial ?? 0) & (buckets - 1)] as number;
    while (entry !== 0 && slots[entry - 1] !== key) entry = index[buckets + entry] as number;
    return entry;
  }

  private link(entry: number, serial: number): void {
    const { index, buckets } = this;
    index[buckets + entry - 1] = serial;
    index[buckets + entry] = index[serial & (buckets - 1)] as number;
    index[serial & (buckets - 1)] = entry;
  }

  private grow(): void {
    const { index, slots, buckets, end } = this;
    this.buckets *= GROWTH;
    this.index = new Int32Array(3 * this.buckets);
    this.slots = new Array<unknown>(2 * this.buckets);
    for (let entry = 1; entry < end; entry += 2) {
      if (slots[entry - 1] === undefined) continue;
      this.slots[entry - 1] = slots[entry - 1];
      this.slots[entry] = slots[entry];
      this.link(entry, index[buckets + entry - 1] as number);
    }
  }

  has(key: Key): boolean {
    return this.find(key) !== 0;
  }

  get(key: Key): Item | undefined {
    const entry = this.find(key);
    return entry === 0 ? undefined : (this.slots[entry] as Item);
  }

  set(key: Key, item: Item): this {
    let entry = this.find(key);
    if (entry === 0) {
      if (this.end === this.slots.length) this.grow();
      entry = (this.end += 2) - 1;
      this.link(entry, key.serial ?? 0);
      this.slots[entry - 1] = key;
      this.size++;
    }
    this.slots[entry] = item;
    return this;
  }

  delete(key: Key): boolean {
    const entry = this.find(key);
    if (entry === 0) return false;
    const { index, buckets } = this;
    let pointer = (key.serial ?? 0) & (buckets - 1);
    while (index[pointer] !== entry) pointer = buckets + (index[pointer] as number);
    index[pointer] = index[buckets + entry] as number;
    this.slots[entry - 1] = undefined;
    this.size--;
    return true;
  }

  clear(): void {
    for (const key of this.keys()) this.delete(key);
  }

  forEach(visit: (item: Item, key: Key, map: Map<Key, Item>) => void): void {
    for (let entry = 1; entry < this.end; entry += 2) {
      if (this.slots[entry - 1]) visit(this.slots[entry] as Item, this.slots[entry - 1] as Key, this);
    }
  }

  *entries(): MapIterator<[Key, Item]> {
    for (let entry = 1; entry < this.end; entry += 2) {
      if (this.slots[entry - 1]) yield [this.slots[entry - 1] as Key, this.slots[entry] as Item];
    }
  }

  *keys(): MapIterator<Key> {
    for (const [key] of this) yield key;
  }

  *values(): MapIterator<Item> {
    for (const [, item] of this) yield item;
  }

  [Symbol.iterator](): MapIterator<[Key, Item]> {
    return this.entries();
  }
}

/** The `Set` to go with `SerialMap`. */
export class SerialSet<Key extends Numbered> implements Set<Key> {
  private readonly members = new SerialMap<Key, Key>();

  constructor(keys?: Iterable<Key>) {
    if (keys) for (const key of keys) this.add(key);
  }

  get [Symbol.toStringTag](): string {
    return 'SerialSet';
  }

  get size(): number {
    return this.members.size;
  }

  has(key: Key): boolean {
    return this.members.has(key);
  }

  add(key: Key): this {
    this.members.set(key, key);
    return this;
  }

  delete(key: Key): boolean {
    return this.members.delete(key);
  }

  clear(): void {
    this.members.clear();
  }

  forEach(visit: (key: Key, again: Key, set: Set<Key>) => void): void {
    for (const key of this) visit(key, key, this);
  }

  entries(): SetIterator<[Key, Key]> {
    return this.members.entries();
  }

  keys(): SetIterator<Key> {
    return this.members.keys();
  }

  values(): SetIterator<Key> {
    return this.keys();
  }

  [Symbol.iterator](): SetIterator<Key> {
    return this.keys();
  }
}
