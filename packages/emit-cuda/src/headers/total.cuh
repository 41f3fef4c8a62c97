#pragma once
#include "format.cuh"

// An exact sum is an integer multiple of the type's least number. Its word k is signed and weighs 2^(32 k), and its last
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
};
