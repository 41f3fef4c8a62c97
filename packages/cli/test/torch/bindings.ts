const LAUNCH = '--grid (n+63)//64 --block 64';
const LOOKUP = `-k lookup --wrt table --of y --let n=len(token) --returns y=n ${LAUNCH}`;

/** The flags for each module that small_checks.py imports, all from small.cu. */
export const SMALL_BINDINGS = {
  product: `-k product --order 2 --wrt a,b --of y --let n=len(a) --returns y=n ${LAUNCH}`,
  advance: `-k advance --wrt rate,shift --of u,even --let n=len(u) --shape shift=n --shape u=n --updates u --returns even=n ${LAUNCH}`,
  lookup: LOOKUP,
  lookup_exact: `${LOOKUP} --deterministic`,
  scatter: `-k scatter<at::Half> --wrt x,gain --of y --let n=len(x) --returns y=n//2 ${LAUNCH}`,
};
