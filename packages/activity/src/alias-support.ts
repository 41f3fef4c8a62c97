import { scalar, type Support, type Type } from '@kerngrad/ir';

export const TEXT: Type = { kind: 'pointer', to: scalar('char'), readOnly: true };

export const REQUIRE_DISTINCT: Support = {
  name: 'require_distinct',
  code: `// Traps if two arguments are one array.
__device__ inline void require_distinct(const volatile void* a, const volatile void* b, const char* message) {
  if (a != b || a == nullptr) return;
#ifdef __CUDA_ARCH__
  printf(message);  // With nothing to format, the kernel needs no stack.
#else
  printf("%s", message);
#endif
  __trap();
}`,
};

export const REQUIRE_APART: Support = {
  name: 'require_apart',
  needs: [REQUIRE_DISTINCT],
  code: `// Traps if two arguments share any of their first bytes, unless they may start at one address and do.
__device__ inline void require_apart(const volatile void* a, unsigned a_bytes, const volatile void* b,
                                     unsigned b_bytes, bool may_be_one, const char* message) {
  const unsigned long long from = (unsigned long long)a, to = (unsigned long long)b;
  if (from == to ? !may_be_one : to - from < a_bytes || from - to < b_bytes) require_distinct(a, a, message);
}`,
};

export const REQUIRE_MEMBERS_DISTINCT: Support = {
  name: 'require_members_distinct',
  needs: [REQUIRE_DISTINCT],
  code: `// Takes two packs of a batch, one after the other. Traps if one member's first array is another member's second.
template <typename... Pointers>
__device__ inline void require_members_distinct(const char* message, Pointers... pointers) {
  constexpr int members = sizeof...(Pointers) / 2;
  const volatile void* const arrays[] = {pointers...};
  bool meet = false;
  for (int i = 0; i < members; i++)
    for (int k = 0; k < members; k++) meet |= i != k && arrays[i] && arrays[i] == arrays[members + k];
  if (meet) require_distinct(message, message, message);
}`,
};
