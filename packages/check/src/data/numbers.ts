/** A number, or an integer that has too many digits for one, such as a 64-bit seed. */
export type Numeric = number | bigint;

export const exactly = (integer: bigint): Numeric =>
  Number.isSafeInteger(Number(integer)) ? Number(integer) : integer;

/** Numbers, with all the digits of those that they only come close to, by index. */
export type Numbers = Float64Array & { exact?: Map<number, bigint> };

export function numbersFrom(length: number, valueOf: (index: number) => Numeric): Numbers {
  const numbers: Numbers = new Float64Array(length);
  for (let i = 0; i < length; i++) {
    const value = valueOf(i);
    numbers[i] = Number(value);
    if (typeof value === 'bigint') (numbers.exact ??= new Map()).set(i, value);
  }
  return numbers;
}

export const numericAt = (numbers: Numbers | Float32Array, index: number): Numeric =>
  ('exact' in numbers ? numbers.exact?.get(index) : undefined) ?? numbers[index] ?? NaN;
