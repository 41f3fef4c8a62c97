/**
 * A race detector for the CPU runner, whose fibers never interrupt each other and so would hide a plain `+=` that should
 * have been atomic. g++'s `-fsanitize=thread` calls these hooks before each access; its library is not linked.
 * Two plain stores are no race in global memory, since threads may store one value to one place. It watches whole
 * words, so 16-bit accesses pass.
 */
export const RACES = String.raw`
#define UNWATCHED __attribute__((no_sanitize("thread"), no_sanitize_coverage, optimize("O2")))
namespace races {
using kerngrad::cpu::rank;

struct Touch { int launch, block, thread, barriers, warp_barriers; };
struct Word { Touch store, atomic, loads[2]; };
struct Range { char* start; size_t bytes; Word* words; };

inline Range ranges[3];  // global memory, then static and dynamic shared memory
inline int launch, barriers[1024], warp_barriers[1024];
inline bool is_atomic, is_running, is_lenient;

inline void watch(int which, void* start, size_t bytes) {
  ranges[which] = {(char*)start, bytes, (Word*)calloc(bytes / 4 + 1, sizeof(Word))};
}

inline void begin(void* memory, size_t bytes) {
  watch(0, memory, bytes);
  watch(2, kerngrad::cpu::dynamic_shared, sizeof kerngrad::cpu::dynamic_shared);
  dl_iterate_phdr([](dl_phdr_info* program, size_t, void*) {
    for (int i = 0; i < program->dlpi_phnum; i++)
      if (program->dlpi_phdr[i].p_type == PT_TLS) watch(1, program->dlpi_tls_data, program->dlpi_phdr[i].p_memsz);
    return 1;
  }, nullptr);
}

UNWATCHED inline bool conflicts(const Touch& earlier, const Touch& now, bool is_shared) {
  if (earlier.launch != now.launch) return false;
  if (earlier.block != now.block) return !is_shared;
  const bool warp_met = earlier.thread / warpSize == now.thread / warpSize && warp_barriers[earlier.thread] != earlier.warp_barriers;
  return earlier.thread != now.thread && earlier.barriers == now.barriers && !warp_met;
}

UNWATCHED inline void touch(void* address, size_t bytes, bool stores) {
  if (bytes < 4) return;
  for (int r = 0; r < 3 && is_running; r++) {
    const size_t offset = (char*)address - ranges[r].start;
    if (offset >= ranges[r].bytes) continue;
    const int block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
    const Touch now = {launch + kerngrad::cpu::grid_barriers, block, rank, barriers[rank], warp_barriers[rank]};
    for (Word* word = ranges[r].words + offset / 4; word < ranges[r].words + (offset + bytes + 3) / 4; word++) {
      const bool meets_load = conflicts(word->loads[0], now, r) || conflicts(word->loads[1], now, r);
      const bool meets_store = conflicts(word->store, now, r), meets_atomic = conflicts(word->atomic, now, r);
      if (is_atomic ? meets_load || meets_store : meets_atomic || (stores ? meets_load || (r && meets_store) : meets_store)) {
        fprintf(stderr, "race in %s memory: %s meets another thread's %s\nat byte %zu ", r ? "shared" : "global",
                is_atomic ? "an atomic" : stores ? "a store" : "a load",
                meets_atomic && !is_atomic ? "atomic" : meets_load && stores ? "load" : "store", offset);
        kerngrad::cpu::fail("");
      }
      if (is_atomic) word->atomic = now;
      else if (stores) word->store = now;
      else word->loads[conflicts(word->loads[0], now, r)] = now;
    }
  }
}

inline void run_threads(dim3 grid, dim3 block, size_t bytes, kerngrad::cpu::Order order, void (*thread)(void*), void* data) {
  launch++, is_running = !is_lenient;
  kerngrad::cpu::launch(grid, block, bytes, order, [&] { barriers[rank] = 0, thread(data); });
  is_running = false;
}
template <class Kernel> void run(dim3 grid, dim3 block, size_t bytes, kerngrad::cpu::Order order, Kernel kernel) {
  run_threads(grid, block, bytes, order, [](void* data) { (*(Kernel*)data)(); }, &kernel);
}

inline int past_barrier(int result) { return barriers[rank]++, result; }
}  // namespace races

#define HOOK(name, stores, bytes, ...) \
  extern "C" UNWATCHED __attribute__((used)) inline void __tsan_##name(void* address, ##__VA_ARGS__) { races::touch(address, bytes, stores); }
#define HOOKS(bytes) HOOK(read##bytes, false, bytes) HOOK(write##bytes, true, bytes)
HOOKS(1) HOOKS(2) HOOKS(4) HOOKS(8) HOOKS(16)
HOOK(read_range, false, bytes, size_t bytes) HOOK(write_range, true, bytes, size_t bytes)
extern "C" __attribute__((used)) inline void __tsan_init() {}
extern "C" __attribute__((used)) inline void __tsan_vptr_update(void**, void*) {}

${['Add', 'Exch', 'And', 'Min', 'Max', 'CAS']
  .map(
    (name) => `template <class T, class... Values> T watched${name}(T* address, Values... values) {
  races::is_atomic = true;
  const T old = atomic${name}(address, values...);
  return races::is_atomic = false, old;
}
#define atomic${name} watched${name}`,
  )
  .join('\n')}
#define __syncthreads() (void)races::past_barrier((__syncthreads(), 0))
${['or', 'and', 'count'].map((name) => `#define __syncthreads_${name}(...) races::past_barrier(__syncthreads_${name}(__VA_ARGS__))`).join('\n')}
#define __syncwarp(...) (races::warp_barriers[races::rank]++, __syncwarp(__VA_ARGS__))
#define __builtin_amdgcn_wave_barrier() (races::warp_barriers[races::rank]++, __builtin_amdgcn_wave_barrier())
`;
