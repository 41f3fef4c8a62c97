const KEYWORDS = `alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t char32_t
  class compl concept const const_cast consteval constexpr constinit continue co_await co_return co_yield decltype
  default delete do double dynamic_cast else enum explicit export extern false float for friend goto if inline int long
  mutable namespace new noexcept not not_eq nullptr operator or or_eq private protected public register
  reinterpret_cast requires return short signed sizeof static static_assert static_cast struct switch template this
  thread_local throw true try typedef typeid typename typeof union unsigned using virtual void volatile wchar_t while
  xor xor_eq`;
const PREDEFINED = `threadIdx blockIdx blockDim gridDim warpSize dim3 kerngrad kerngrad_dynamic_shared std size_t NULL
  NAN INFINITY EOF errno assert stdin stdout stderr linux unix`;

const BUILT_IN = new Set(`${KEYWORDS} ${PREDEFINED}`.split(/\s+/));
const VECTOR_TYPE = /^(u?(char|short|int|long|longlong)|float|double)[1-4]$/;

export const toIdentifier = (text: string): string => text.replace(/[^\p{L}\p{N}_]+/gu, '_').replace(/^(?=\d|$)/, 'v');

export const firstIdentifier = (spelling: string): string => /^[\p{L}\p{N}_]*/u.exec(spelling)?.[0] ?? '';

export interface Names {
  /** A name like `hint` that nothing in scope has. Without a hint, a temporary's. */
  claim(hint: string | undefined): string;
  /** Runs `body`, and frees the names that it claimed. */
  scoped<T>(body: () => T): T;
}

export function createNames(isReserved: (name: string) => boolean): Names {
  const inScope = new Set<string>();
  const nextNumber = new Map<string, number>();
  const claims: { name: string; stem: string; number: number }[] = [];
  const isFree = (name: string) =>
    !inScope.has(name) && !BUILT_IN.has(name) && !VECTOR_TYPE.test(name) && !isReserved(name);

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
