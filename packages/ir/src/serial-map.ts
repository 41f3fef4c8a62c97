import type { Type } from './types';

/** An object that carries its own hash. Copies may share one, and it may be missing: that only costs time. */
export interface Numbered {
  readonly type: Type;
  readonly serial?: number | undefined;
}

let latest = 0;

/** Stays a small integer, which is cheaper to hold. */
export const nextSerial = (): number => (latest = (latest + 1) & 0x3fffffff);

const NONE = -1;
const GROWTH = 8;

/**
 * A `Map` for keys with serial numbers. Objects that were made together sit together in it, so a walk over a long
 * function stays in the processor's cache. That makes it several times faster than the built-in one.
 */
export class SerialMap<Key extends Numbered, Item> implements Map<Key, Item> {
  size = 0;
  readonly [Symbol.toStringTag] = 'SerialMap';
  /** Entries are in order of insertion. A deleted one has no key. */
  private held: (Key | undefined)[] = [];
  private items: Item[] = [];
  /** For each bucket its latest entry, and for each entry the one before it in its bucket. */
  private heads: number[] = [NONE, NONE, NONE, NONE];
  private links: number[] = [];

  constructor(entries?: Iterable<readonly [Key, Item]>) {
    if (entries) for (const [key, item] of entries) this.set(key, item);
  }

  private find(key: Key): number {
    const { heads, held, links } = this;
    let entry = heads[(key.serial ?? 0) & (heads.length - 1)] as number;
    while (entry !== NONE && held[entry] !== key) entry = links[entry] as number;
    return entry;
  }

  private link(key: Key, entry: number): void {
    const bucket = (key.serial ?? 0) & (this.heads.length - 1);
    this.links[entry] = this.heads[bucket] as number;
    this.heads[bucket] = entry;
  }

  private grow(): void {
    this.heads = new Array<number>(GROWTH * this.heads.length).fill(NONE);
    this.held.forEach((key, entry) => key && this.link(key, entry));
  }

  has(key: Key): boolean {
    return this.find(key) !== NONE;
  }

  get(key: Key): Item | undefined {
    const entry = this.find(key);
    return entry === NONE ? undefined : this.items[entry];
  }

  set(key: Key, item: Item): this {
    const entry = this.find(key);
    if (entry !== NONE) this.items[entry] = item;
    else {
      if (this.size >= this.heads.length) this.grow();
      this.link(key, this.held.push(key) - 1);
      this.items.push(item);
      this.size++;
    }
    return this;
  }

  delete(key: Key): boolean {
    const entry = this.find(key);
    if (entry === NONE) return false;
    const { heads, links } = this;
    let [list, index] = [heads, (key.serial ?? 0) & (heads.length - 1)];
    while (list[index] !== entry) [list, index] = [links, list[index] as number];
    list[index] = links[entry] as number;
    this.held[entry] = undefined;
    this.size--;
    return true;
  }

  clear(): void {
    for (const key of this.keys()) this.delete(key);
  }

  forEach(visit: (item: Item, key: Key, map: Map<Key, Item>) => void): void {
    for (let entry = 0; entry < this.held.length; entry++) {
      const key = this.held[entry];
      if (key) visit(this.items[entry] as Item, key, this);
    }
  }

  *entries(): MapIterator<[Key, Item]> {
    for (const [entry, key] of this.held.entries()) if (key) yield [key, this.items[entry] as Item];
  }

  *keys(): MapIterator<Key> {
    for (const key of this.held) if (key) yield key;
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
  readonly [Symbol.toStringTag] = 'SerialSet';
  private readonly members = new SerialMap<Key, Key>();

  constructor(keys?: Iterable<Key>) {
    if (keys) for (const key of keys) this.add(key);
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
