import { distance as editDistance } from 'fastest-levenshtein';

/** A sentence, with a space after it, that offers the nearest of `known`; nothing if none is near. */
export function didYouMean(name: string, known: readonly string[]): string {
  const limit = Math.min(3, Math.ceil((name.length - 1) / 3));
  const near = known
    .filter((each) => each !== name && Math.abs(each.length - name.length) <= limit)
    .map((each) => ({ each, distance: editDistance(name.toLowerCase(), each.toLowerCase()) }))
    .filter(({ distance }) => distance <= limit)
    .sort((a, b) => a.distance - b.distance);
  return near[0] ? `Did you mean '${near[0].each}'? ` : '';
}
