// Products of the bytes or the halves of words.
#define DOT(Word, Byte, Short) \
  Word __dp4a(Word a, Word b, Word sum) { \
    for (int i = 0; i < 32; i += 8) sum += Byte(a >> i) * Byte(b >> i); \
    return sum; \
  } \
  Word __dp2a_lo(Word a, Word b, Word sum) { return sum + Short(a) * Byte(b) + Short(a >> 16) * Byte(b >> 8); } \
  Word __dp2a_hi(Word a, Word b, Word sum) { return __dp2a_lo(a, b >> 16, sum); }
typedef signed char __signed_byte;
typedef unsigned char __unsigned_byte;
DOT(int, __signed_byte, short)
DOT(unsigned, __unsigned_byte, ushort)
