import type { Parameter, Support } from '@kerngrad/ir';

export const PACK: Support = {
  name: 'Pack',
  code: `// One argument for each direction, or for each member of a batch: Pack<float, 2> spots = {90.0f, 110.0f}.
template <typename T, int Size>
struct Pack {
  T items[Size];
  __host__ __device__ T& operator[](int i) { return items[i]; }
  __host__ __device__ const T& operator[](int i) const { return items[i]; }

  // Lets a pack of pointers stand for a pack of pointers to const.
  template <typename U>
  __host__ __device__ operator Pack<U, Size>() const {
    Pack<U, Size> converted;
    for (int i = 0; i < Size; i++) converted.items[i] = items[i];
    return converted;
  }
};

// The arrays that start at first, first + stride, and so on.
template <int Size, typename T>
__host__ __device__ inline Pack<T*, Size> spaced(T* first, long long stride) {
  Pack<T*, Size> arrays;
  for (int i = 0; i < Size; i++) arrays[i] = first + i * stride;
  return arrays;
}`,
};

/** The type of the C++ parameter that holds this one, given its own type without any reference. */
export function packType({ pack = [], passing, value: { type } }: Parameter, member: string): string {
  const packed = pack.reduceRight((inner, { size }) => `kerngrad::Pack<${inner}, ${size}>`, member.trim());
  if (passing !== 'reference') return packed;
  return `${type.kind === 'pointer' && type.readOnly ? 'const ' : ''}${packed}&`;
}

/** What follows the pack's name to pick this parameter out of it. */
export const subscriptsOf = ({ pack = [] }: Parameter): string => pack.map(({ index }) => `[${index}]`).join('');
