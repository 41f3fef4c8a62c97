import { cloneRegion } from '@kerngrad/ir';
import type { Region, Value } from '@kerngrad/ir';

/** Gives names to values that `region` defines. */
export const nameValues = (region: Region, names: ReadonlyMap<Value, string>): Region =>
  names.size === 0
    ? region
    : cloneRegion(region, new Map(), (value) => (names.has(value) ? { ...value, name: names.get(value) } : value));
