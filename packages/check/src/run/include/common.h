// What the harness has on every platform.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <type_traits>
#include <utility>

namespace kerngrad::harness {
using Word = uint64_t;
struct Shape { dim3 grid, block; unsigned shared_bytes; bool descending; char* workspace; Word workspace_bytes; };
struct Kernel {
  void (*function)();
  void (*call)(void (*function)(), void** arguments);
  unsigned (*shared_bytes)(unsigned);
  // Set where it runs through a workspace launcher.
  unsigned long long (*workspace_bytes)(const Shape&, void** arguments);
  cudaError_t (*launcher)(const Shape&, void** arguments, void* workspace, unsigned long long bytes);
  // Set for a host function, in place of all the above.
  Word (*host)(const Shape&, void** arguments);
  bool is_cooperative;
  // The arguments that describe textures and surfaces.
  int textures[32], texture_count, surfaces[32], surface_count;
};

[[noreturn]] inline void fail(const char* what) {
  fflush(stdout);
  fprintf(stderr, "%s\n", what);
  _Exit(3);
}

// What the last host function returned. An error ends the program, unless it is the tolerated one.
inline Word host_result, tolerated;
inline Word result_of(Word value) { return value; }
inline Word result_of(cudaError_t status) {
  if (status != cudaSuccess && Word(status) != tolerated) fail(cudaGetErrorString(status));
  return status;
}

inline void clear_buffers();

inline void run_launcher(const Kernel& kernel, const Shape& shape, void** arguments) {
  cudaError_t status = kernel.launcher(shape, arguments, shape.workspace, shape.workspace_bytes);
  if (status == cudaError_t(9)) fail("its workspace launcher cannot serve this grid and block");
  if (status != cudaSuccess) fail(cudaGetErrorString(status));
}
}  // namespace kerngrad::harness
