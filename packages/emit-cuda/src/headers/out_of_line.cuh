#pragma once

// Keeps a rare path out of its caller's registers.
#ifdef __CUDACC__
#define KERNGRAD_OUT_OF_LINE __noinline__
#else
#define KERNGRAD_OUT_OF_LINE
#endif
