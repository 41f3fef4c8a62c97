export const toIdentifier = (text: string): string => text.replace(/[^\p{L}\p{N}_]+/gu, '_').replace(/^(?=\d|$)/, 'v');

export const firstIdentifier = (spelling: string): string => /^[\p{L}\p{N}_]*/u.exec(spelling)?.[0] ?? '';

export interface Names {
  /** A name like `hint` that nothing in scope has. Without a hint, a temporary's. */
  claim(hint: string | undefined): string;
  /** Runs `body`, and frees the names that it claimed. */
  scoped<T>(body: () => T): T;
}

/** `isReserved` knows the words of the language, and the names outside the function. */
export function createNamer(isReserved: (name: string) => boolean): Names {
  const inScope = new Set<string>();
  const nextNumber = new Map<string, number>();
  const claims: { name: string; stem: string; number: number }[] = [];
  const isFree = (name: string) => !inScope.has(name) && !isReserved(name);

  return {
    claim(hint) {
      const stem = hint === undefined ? '' : toIdentifier(hint);
      const format = (n: number) => (stem === '' ? `t${n}` : n === 1 ? stem : `${stem.replace(/_$/, '')}_${n}`);
      const number = nextNumber.get(stem) ?? 1;
      let free = number;
      while (!isFree(format(free))) free++;
      const name = format(free);
      nextNumber.set(stem, free + 1);
      inScope.add(name);
      claims.push({ name, stem, number });
      return name;
    },
    scoped(body) {
      const mark = claims.length;
      const result = body();
      for (const { name, stem, number } of claims.splice(mark).reverse()) {
        inScope.delete(name);
        nextNumber.set(stem, number);
      }
      return result;
    },
  };
}
