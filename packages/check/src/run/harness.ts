/**
 * The program that launches kernels for `Program`. It knows nothing of types or derivatives: a request holds a
 * launch's whole memory, and the reply holds that memory afterwards. Only the platform part differs by runner.
 */

import { CPU_LAUNCHES, WORKSPACES } from './launchers';

const COMMON = String.raw`
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <type_traits>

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
};

[[noreturn]] inline void fail(const char* what) {
  fflush(stdout);
  fprintf(stderr, "%s\n", what);
  _Exit(3);
}

inline void run_launcher(const Kernel& kernel, const Shape& shape, void** arguments) {
  cudaError_t status = kernel.launcher(shape, arguments, shape.workspace, shape.workspace_bytes);
  if (status == cudaError_t(9)) fail("its workspace launcher cannot serve this grid and block");
  if (status != cudaSuccess) fail(cudaGetErrorString(status));
}
`;

export const CPU_PLATFORM = String.raw`
#include <time.h>
${CPU_LAUNCHES}
namespace kerngrad::harness {
inline char* allocate(size_t bytes) {
  void* memory;
  if (posix_memalign(&memory, 256, bytes)) fail("out of memory");
  return (char*)memory;
}
inline void release(char* memory) { free(memory); }
inline void copy(void* to, const void* from, size_t bytes) { memcpy(to, from, bytes); }
template <class T> char* address_of(T& global) { return (char*)&global; }
inline void describe(const Kernel&, Word*) {}

template <class... P, size_t... I> void call_with(void (*function)(P...), void** arguments, std::index_sequence<I...>) {
  function(*(P*)arguments[I]...);
}
template <class... P> void call(void (*function)(), void** arguments) {
  call_with((void (*)(P...))function, arguments, std::index_sequence_for<P...>());
}

inline void run(const Kernel& kernel, const Shape& shape, void** arguments) {
  launch_order = shape.descending ? cpu::Order::descending : cpu::Order::ascending;
  if (kernel.launcher) return run_launcher(kernel, shape, arguments);
  cpu::launch(shape.grid, shape.block, shape.shared_bytes, launch_order, [&] { kernel.call(kernel.function, arguments); });
}

inline double milliseconds(const Kernel& kernel, const Shape& shape, void** arguments) {
  clock_t start = clock();
  run(kernel, shape, arguments);
  return 1e3 * (clock() - start) / CLOCKS_PER_SEC;
}
}  // namespace kerngrad::harness
`;

export const GPU_PLATFORM = String.raw`
namespace kerngrad::harness {
inline void must(cudaError_t status) {
  if (status != cudaSuccess) fail(cudaGetErrorString(status));
}
// Sleeps while it waits for the device, since other checks and their compilers may need the core.
static const cudaError_t sleeps = cudaSetDeviceFlags(cudaDeviceScheduleBlockingSync);
inline char* allocate(size_t bytes) {
  // It sleeps while it waits for the device, since other checks and their compilers may need the core.
  [[maybe_unused]] static const cudaError_t sleeps = cudaSetDeviceFlags(cudaDeviceScheduleBlockingSync);
  void* memory = nullptr;
  must(cudaMalloc(&memory, bytes ? bytes : 1));
  return (char*)memory;
}
inline void release(char* memory) { must(cudaFree(memory)); }
inline void copy(void* to, const void* from, size_t bytes) {
  if (bytes) must(cudaMemcpy(to, from, bytes, cudaMemcpyDefault));
}
template <class T> char* address_of(T& global) {
  void* address = nullptr;
  must(cudaGetSymbolAddress(&address, (const void*)&global));
  return (char*)address;
}
inline void describe(const Kernel& kernel, Word* facts) {
  cudaFuncAttributes attributes;
  must(cudaFuncGetAttributes(&attributes, (const void*)kernel.function));
  facts[0] = attributes.numRegs, facts[1] = attributes.localSizeBytes, facts[2] = attributes.sharedSizeBytes;
}

template <class... P> void call(void (*)(), void**) {}

inline void opt_in(const Kernel& kernel, const Shape& shape) {
  if (shape.shared_bytes)
    must(cudaFuncSetAttribute((const void*)kernel.function, cudaFuncAttributeMaxDynamicSharedMemorySize, shape.shared_bytes));
}
inline void enqueue(const Kernel& kernel, const Shape& shape, void** arguments) {
  if (kernel.launcher) return run_launcher(kernel, shape, arguments);
  must(cudaLaunchKernel((const void*)kernel.function, shape.grid, shape.block, arguments, shape.shared_bytes, 0));
}
inline void run(const Kernel& kernel, const Shape& shape, void** arguments) {
  opt_in(kernel, shape);
  enqueue(kernel, shape, arguments);
  must(cudaDeviceSynchronize());
}

// Reads more than any cache holds, so that a timed launch neither finds its inputs there nor pays to write a refill back.
static __global__ void empty_cache(int4* zeros) {
  int4& mine = zeros[blockIdx.x * blockDim.x + threadIdx.x];
  if (mine.x | mine.y | mine.z | mine.w) mine.x = 0;
}

inline double milliseconds(const Kernel& kernel, const Shape& shape, void** arguments) {
  constexpr size_t zero_bytes = 256 << 20;
  static char* zeros;
  static cudaEvent_t start, stop;
  if (!zeros) {
    must(cudaMemset(zeros = allocate(zero_bytes), 0, zero_bytes));
    must(cudaEventCreate(&start));
    must(cudaEventCreate(&stop));
  }
  opt_in(kernel, shape);
  empty_cache<<<zero_bytes / sizeof(int4) / 256, 256>>>((int4*)zeros);
  must(cudaEventRecord(start));
  enqueue(kernel, shape, arguments);
  must(cudaEventRecord(stop));
  must(cudaEventSynchronize(stop));
  float elapsed = 0;
  must(cudaEventElapsedTime(&elapsed, start, stop));
  return elapsed;
}
}  // namespace kerngrad::harness
`;

export const REQUEST = { launch: 0, readGlobal: 1, describe: 2 } as const;
export const PLACE = { device: 0, argument: 1, firstGlobal: 2 } as const;

const SERVER = String.raw`
namespace kerngrad::harness {
struct Global { char *address, *initial; size_t bytes; };
struct Buffer { char *allocation, *address, *backup; size_t allocated, bytes; Word place, guard, wanted, refilled; };

constexpr size_t capacity = 4096;
inline Kernel kernels[capacity];
inline Global globals[capacity];
inline Buffer buffers[capacity];
inline size_t kernel_count, global_count, guard_bytes = 4096;
inline FILE *requests, *replies;

// A kernel's address, which takes its signature only where its name is overloaded.
template <class Signature, class... P> auto pick(void (*kernel)(P...), int) { return kernel; }
template <class Signature> Signature* pick(Signature* kernel, long) { return kernel; }

template <class... P> void add_kernel(void (*function)(P...), unsigned (*shared_bytes)(unsigned)) {
  kernels[kernel_count++] = {(void (*)())function, call<P...>, shared_bytes};
}

// A const global can be read but not set, so requests fill a copy of it that no kernel sees.
template <class T> void add_global(T& variable) {
  Global& global = globals[global_count++] = {address_of(variable), (char*)malloc(sizeof(T)), sizeof(T)};
  copy(global.initial, global.address, sizeof(T));
  if (std::is_const_v<std::remove_all_extents_t<T>>) global.address = allocate(sizeof(T));
}

inline void receive(void* to, size_t bytes) {
  if (fread(to, 1, bytes, requests) != bytes) exit(0);
}
inline Word next() {
  Word word;
  return receive(&word, sizeof word), word;
}
inline dim3 next_extent() { return dim3{unsigned(next()), unsigned(next()), unsigned(next())}; }
inline void send(const void* from, size_t bytes) { fwrite(from, 1, bytes, replies); }

inline char* staging(size_t bytes) {
  static char* memory;
  static size_t size;
  if (bytes >= size && !(memory = (char*)realloc(memory, size = bytes + 1))) fail("out of memory");
  return memory;
}

inline void write_guard(char* to, Word pattern) {
  for (size_t at = 0; at < guard_bytes; at += sizeof pattern) memcpy(to + at, &pattern, sizeof pattern);
}
inline bool is_guard(const char* from, Word pattern) {
  return guard_bytes == 0 || (!memcmp(from, &pattern, 8) && !memcmp(from, from + 8, guard_bytes - 8));
}
inline size_t margin_of(const Buffer& buffer) { return buffer.place == ${PLACE.device} ? guard_bytes : 0; }

inline void repeat(char* address, size_t given, size_t bytes) {
  for (size_t done = given; done < bytes; done *= 2) copy(address + done, address, done < bytes - done ? done : bytes - done);
}

// Contents shorter than the buffer repeat until it is full.
inline void receive_buffer(Buffer& buffer) {
  if (buffer.place == ${PLACE.argument}) free(buffer.address);
  buffer.place = next(), buffer.bytes = next(), buffer.guard = next(), buffer.wanted = next(), buffer.refilled = next();
  size_t given = next(), margin = margin_of(buffer), total = buffer.bytes + 2 * margin;
  if (buffer.place == ${PLACE.argument}) {
    receive(buffer.address = (char*)malloc(given), given);
    return;
  }
  if (buffer.place == ${PLACE.device} && (!buffer.allocation || buffer.allocated != total)) {
    release(buffer.allocation);
    buffer.allocation = allocate(buffer.allocated = total);
  }
  buffer.address = buffer.place == ${PLACE.device} ? buffer.allocation + margin : globals[buffer.place - ${PLACE.firstGlobal}].address;
  char* contents = staging(given + 2 * margin);
  receive(contents + margin, given);
  if (margin) write_guard(contents, buffer.guard), write_guard(contents + margin + given, buffer.guard);
  copy(buffer.address - margin, contents, given + 2 * margin);
  if (given == buffer.bytes) return;
  repeat(buffer.address, given, buffer.bytes);
  copy(buffer.address + buffer.bytes, contents, margin);
}

// Sends which guards were overwritten, as bits for before and after, and then the contents if they are wanted.
inline void send_buffer(const Buffer& buffer) {
  size_t margin = margin_of(buffer), bytes = buffer.wanted ? buffer.bytes : 0;
  char* contents = staging(bytes + 2 * margin);
  if (buffer.wanted) copy(contents, buffer.address - margin, bytes + 2 * margin);
  else copy(contents, buffer.address - margin, margin), copy(contents + margin, buffer.address + buffer.bytes, margin);
  Word overwritten = margin ? !is_guard(contents, buffer.guard) | !is_guard(contents + margin + bytes, buffer.guard) << 1 : 0;
  send(&overwritten, sizeof overwritten);
  send(contents + margin, bytes);
}

inline void time_launches(const Kernel& kernel, const Shape& shape, void** arguments, Word count, Word repeats) {
  for (Buffer* b = buffers; b < buffers + count; b++)
    if (b->refilled) copy(b->backup = allocate(b->bytes), b->address, b->bytes);
  while (repeats--) {
    for (Buffer* b = buffers; b < buffers + count; b++)
      if (b->refilled) copy(b->address, b->backup, b->bytes);
    double elapsed = milliseconds(kernel, shape, arguments);
    send(&elapsed, sizeof elapsed);
  }
  for (Buffer* b = buffers; b < buffers + count; b++)
    if (b->refilled) release(b->backup);
}

${WORKSPACES}
inline void serve_launch() {
  const Kernel& kernel = kernels[next()];
  Shape shape{next_extent(), next_extent(), unsigned(next()), next() != 0};
  if (kernel.shared_bytes) shape.shared_bytes = kernel.shared_bytes(shape.shared_bytes);
  Word repeats = next(), count = next(), argument_count = 0;
  if (count > capacity) fail("too many arrays");
  void* arguments[capacity];
  for (Word i = 0; i < count; i++) {
    receive_buffer(buffers[i]);
    if (buffers[i].place == ${PLACE.argument}) arguments[argument_count++] = buffers[i].address;
  }
  for (Word links = next(); links > 0; links--) {
    Word from = next(), from_offset = next(), to = next(), to_offset = next();
    char* pointer = buffers[to].address + to_offset;
    copy(buffers[from].address + from_offset, &pointer, sizeof pointer);
  }
  if (kernel.launcher) open_workspace(shape, kernel.workspace_bytes(shape, arguments));
  if (repeats) time_launches(kernel, shape, arguments, count, repeats);
  else run(kernel, shape, arguments);
  if (kernel.launcher) close_workspace(shape);
  for (Word i = 0; i < count; i++) send_buffer(buffers[i]);
}

// Given a file of requests, it replays them without guards, which would hide errors from a sanitizer.
inline int serve(int argc, char** argv) {
  bool replay = argc > 1;
  requests = replay ? fopen(argv[1], "rb") : stdin;
  replies = replay ? fopen("/dev/null", "wb") : fdopen(3, "wb");
  if (!requests || !replies) fail("cannot open the requests or the replies");
  if (replay) guard_bytes = 0;
  for (;; fflush(stdout), fflush(replies)) {
    Word request = next(), facts[3] = {};
    if (request == ${REQUEST.launch}) {
      serve_launch();
    } else if (request == ${REQUEST.describe}) {
      describe(kernels[next()], facts);
      send(facts, sizeof facts);
    } else {
      const Global& global = globals[next()];
      send(global.initial, global.bytes);
    }
  }
}
}  // namespace kerngrad::harness
`;

export const harnessFor = (platform: string): string => `#include <utility>${COMMON}}${platform}${SERVER}`;
