#pragma once

// The type in which numbers of this size are summed, and its layout. An exact sum has enough words for every exponent,
// for the carries above the highest, and for one word of flags.
template <int Bytes>
struct Format {
  using Real = float;
  using Bits = unsigned;
  static constexpr int fraction = 23, highest = 0xff, least = -149, words = 11;
};
template <>
struct Format<8> {
  using Real = double;
  using Bits = unsigned long long;
  static constexpr int fraction = 52, highest = 0x7ff, least = -1074, words = 68;
};
