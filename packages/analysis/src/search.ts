import { at } from '@kerngrad/ir';

/** A binary search, for a test that fails up to some item and holds from there on. Gives the length if it never holds. */
export function firstIndexWhere<T>(list: readonly T[], test: (item: T) => boolean): number {
  let low = 0;
  let high = list.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (test(at(list, middle))) high = middle;
    else low = middle + 1;
  }
  return low;
}
