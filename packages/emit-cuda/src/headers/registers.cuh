// With -rdc=true -G nothing is inlined, and a callee is compiled without regard to its kernel's limit.
#pragma once

// Limits a kernel's registers. Launch bounds do too, but make the compiler aim lower than it needs to.
#if !defined(__CUDACC__) || (defined(__CUDACC_RDC__) && defined(__CUDACC_DEBUG__))
#define KERNGRAD_REGISTERS(most)
#elif defined(__CUDACC_VER_MAJOR__) && 100 * __CUDACC_VER_MAJOR__ + __CUDACC_VER_MINOR__ >= 1204
#define KERNGRAD_REGISTERS(most) __maxnreg__(most)
#else
#define KERNGRAD_REGISTERS(most) __launch_bounds__(most > 64 ? 65536 / most : 1024)
#endif
