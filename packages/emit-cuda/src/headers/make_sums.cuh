#pragma once
#include "host.cuh"
#include "sums.cuh"

#ifdef KERNGRAD_LAUNCHES
// The largest power of two, within `most` and the number of blocks, whose copies fit the budget. At least 1.
inline unsigned long long count_copies(unsigned long long stride, unsigned long long blocks, unsigned long long most,
                                       unsigned long long budget) {
  unsigned long long copies = 1;
  while (2 * copies <= most && 2 * copies <= blocks && 2 * copies * stride <= budget) copies *= 2;
  return copies;
}

inline Sums make_sums(char* memory, unsigned long long covered, unsigned long long stride, unsigned long long copies) {
  return {memory, copies > 0 ? covered : 0, stride, (unsigned)copies};
}
#endif
