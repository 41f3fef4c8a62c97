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
