// With -rdc=true -G nothing is inlined, and a callee is compiled without regard to its kernel's limit.
#pragma once

// In a relocatable debug build, the linker rejects bounds that a callee exceeds.
#if (defined(__CUDACC_RDC__) && defined(__CUDACC_DEBUG__))
#define KERNGRAD_LAUNCH_BOUNDS(threads)
#else
#define KERNGRAD_LAUNCH_BOUNDS(threads) __launch_bounds__(threads)
#endif
