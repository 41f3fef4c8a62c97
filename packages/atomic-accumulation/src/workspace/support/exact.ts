import { sizeOf, type Support, type Type } from '@kerngrad/ir';
import { SUMS } from './sums';

/** Enough for every exponent, for the carries above the highest, and for one word of flags. */
const WORDS = { float: 11, double: 68 };

/** The bytes of one exact sum. Types narrower than float are summed as floats. */
export const exactBytes = (type: Type): number => 8 * (sizeOf(type) === 8 ? WORDS.double : WORDS.float);

export const FORMAT: Support = {
  name: 'format',
  code: `// The type in which numbers of this size are summed, and its layout.
template <int Bytes>
struct Format {
  using Real = float;
  using Bits = unsigned;
  static constexpr int fraction = 23, highest = 0xff, least = -149, words = ${WORDS.float};
};
template <>
struct Format<8> {
  using Real = double;
  using Bits = unsigned long long;
  static constexpr int fraction = 52, highest = 0x7ff, least = -1074, words = ${WORDS.double};
};`,
};

const TOTAL: Support = {
  name: 'total',
  needs: [FORMAT],
  code: `// An exact sum is an integer multiple of the type's least number. Its word k is signed and weighs 2^(32 k), and its last
// word flags infinities and NaNs. Integers add up the same in any order.

// Calls add(word, amount) for each part of a finite value, with less than 2^55 in size. Returns the flag of any other.
template <typename F, typename Add>
__device__ inline unsigned split(typename F::Real value, Add add) {
  typename F::Bits bits;
  memcpy(&bits, &value, sizeof bits);
  const long long sign = bits >> (8 * sizeof bits - 1) ? -1 : 1;
  const int exponent = int(bits >> F::fraction) & F::highest, place = exponent > 0 ? exponent - 1 : 0;
  unsigned long long digits = bits & ((1ull << F::fraction) - 1);
  if (exponent == F::highest) return digits != 0 ? 3 : sign > 0 ? 1 : 2;
  if (exponent > 0) digits |= 1ull << F::fraction;
  if constexpr (sizeof bits == 4) {
    add(place / 32, sign * (long long)(digits << place % 32));
  } else {
    add(place / 32, sign * (long long)(digits << place % 32 & 0xffffffffu));
    add(place / 32 + 1, sign * (long long)(digits >> (32 - place % 32)));
  }
  return 0;
}

// One thread's total of some exact sums.
template <typename F>
struct Total {
  using Real = typename F::Real;
  long long digits[F::words + 1] = {};
  unsigned flags = 0;

  __device__ void add(int word, long long amount) {
    if (word == F::words - 1) flags |= (unsigned)amount;
    else digits[word] += amount & 0xffffffffll, digits[word + 1] += amount >> 32;
  }

  // Leaves every digit within 32 bits, and returns whether the total is negative.
  __device__ bool carry(int sign) {
    long long rest = 0;
    for (long long& digit : digits) rest += sign * digit, digit = rest & 0xffffffffll, rest >>= 32;
    return rest < 0;
  }

  // The total and a last term, rounded to nearest.
  __device__ Real plus(Real last) {
    flags |= split<F>(last, [this](int word, long long amount) { add(word, amount); });
    if (flags != 0) {
      const typename F::Bits head = (flags == 2 ? 2 * F::highest + 1 : F::highest) * 2 + (flags == 3);
      const typename F::Bits bits = head << (F::fraction - 1);
      memcpy(&last, &bits, sizeof bits);
      return last;
    }
    const bool is_negative = carry(1);
    if (is_negative) carry(-1);
    int top = F::words;
    while (top > 1 && digits[top] == 0) top--;
    unsigned long long high = (unsigned long long)digits[top] << 32 | digits[top - 1];
    unsigned low = top > 1 ? (unsigned)digits[top - 2] : 0;
    int exponent = 32 * (top - 1) + F::least;
    for (; top > 1 && high >> 63 == 0; exponent--) high = high << 1 | low >> 31, low <<= 1;
    // Whatever lies below the highest 64 bits can only break a tie.
    for (int below = 0; below < top - 2; below++) low |= (unsigned)digits[below];
    const Real size = (Real)ldexp((double)(Real)(high | (low != 0)), exponent);
    return is_negative ? -size : size;
  }
};`,
};

export const EXACT: Support = {
  name: 'exact_sums',
  needs: [SUMS, TOTAL, 'lane_id', 'cast_float'],
  code: `// The words of one element's sum lie a whole array apart, so that neighbouring threads reach neighbouring words.
template <typename T>
__device__ inline unsigned long long* word_of(Sums sums, unsigned long long offset, int word) {
  return (unsigned long long*)sums.memory + word * (sums.covered / sizeof(T)) + offset / sizeof(T);
}

// Sums the amounts of the lanes that are here together with one address, and leaves the sum to the first of them.
__device__ inline long long pooled(const void* address, long long amount) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  const unsigned lanes = __match_any_sync(__activemask(), (unsigned long long)address);
  const long long low = __reduce_add_sync(lanes, int(amount & 0xfffff));
  const long long middle = __reduce_add_sync(lanes, int(amount >> 20 & 0xfffff));
  const long long high = __reduce_add_sync(lanes, int(amount >> 40));
  return lane_id() + 1 == __ffs(lanes) ? low + (middle + high * 0x100000) * 0x100000 : 0;
#else
  return (void)address, amount;
#endif
}

// Adds to the exact sum that stands for an address, and returns whether there is one.
template <typename T, typename V>
__device__ inline bool add_exactly(Sums sums, const volatile void* array, const volatile T* address, V value,
                                   bool lanes_agree) {
  using F = Format<sizeof(T)>;
  const unsigned long long offset = bytes_from(array, address);
  if (offset >= sums.covered) return false;
  const unsigned flag = split<F>(cast_float<typename F::Real>(value), [=](int word, long long amount) {
    if (lanes_agree) amount = pooled(word_of<T>(sums, offset, word), amount);
    // A word that wraps round loses 2^64, which is one unit two words up.
    for (; amount != 0; word += 2) {
      const unsigned long long old = atomicAdd(word_of<T>(sums, offset, word), (unsigned long long)amount);
      const bool wraps = (long long)((old ^ (old + amount)) & (amount ^ (old + amount))) < 0;
      amount = !wraps ? 0 : amount < 0 ? -1 : 1;
    }
  });
  if (flag != 0) atomicOr(word_of<T>(sums, offset, F::words - 1), (unsigned long long)flag);
  return true;
}

template <typename T>
__device__ __noinline__ T read_exactly(Sums sums, unsigned long long offset, T held, bool clears) {
  using F = Format<sizeof(T)>;
  long long words[F::words], any = 0;
  for (int i = 0; i < F::words; i++) any |= words[i] = *(volatile unsigned long long*)word_of<T>(sums, offset, i);
  if (any == 0) return held;
  Total<F> total;
  for (int i = 0; i < F::words; i++)
    if (words[i] != 0) total.add(i, clears ? (long long)atomicExch(word_of<T>(sums, offset, i), 0ull) : words[i]);
  return cast_float<T>(total.plus(cast_float<typename F::Real>(held)));
}

// What an address holds, together with its exact sum if it has one.
template <typename T>
__device__ inline T with_sum(Sums sums, const volatile void* array, const volatile void* address, T held, bool clears) {
  const unsigned long long offset = bytes_from(array, address);
  return offset < sums.covered ? read_exactly(sums, offset, held, clears) : held;
}

// Exact sums for a small shared array, in shared memory. Every thread of the block must call it.
__device__ inline Sums sums_in_block(unsigned long long* words, unsigned count, unsigned covered) {
  const unsigned rank = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  for (unsigned i = rank; i < count; i += blockDim.x * blockDim.y * blockDim.z) words[i] = 0;
  __syncthreads();
  return {(char*)words, covered, 0, 1};
}`,
};
