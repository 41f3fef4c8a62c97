#pragma once

// An imitation of CUDA on the CPU may keep its shared memory among the variables of a thread.
#ifdef __CUDACC__
#define KERNGRAD_PER_THREAD thread_local
#else
#define KERNGRAD_PER_THREAD
#endif

// The most device memory that an adjoint may take, in bytes. Zero stands for half of what is free when it starts.
inline size_t budget = 0;

// What the last companion did.
struct Report {
  double result;      // What the primal returned, if that is a number.
  size_t launches;    // Of the primal.
  size_t replayed;    // Launches that ran again from a snapshot.
  size_t snapshots;   // Copies of one array each.
  size_t peak_bytes;  // Of shadows and snapshots.
};
inline KERNGRAD_PER_THREAD Report report;

struct Error : std::runtime_error {
  explicit Error(const std::string& message) : std::runtime_error("kerngrad: " + message) {}
};

// The first error of this call. It stands even if the primal's own code catches it.
inline KERNGRAD_PER_THREAD std::string first_error;

[[noreturn]] inline void fail(const std::string& message) {
  if (first_error.empty()) first_error = message;
  throw Error(message);
}

inline void check(cudaError_t status, const char* what) {
  if (status == cudaSuccess) return;
  cudaGetLastError();
  fail(std::string(what) + " failed: " + cudaGetErrorString(status));
}

#ifdef __CUDACC__
// Finds the allocation of device memory that holds an address.
inline bool find_allocation(const void* address, char** start, size_t* bytes) {
  cudaPointerAttributes attributes;
  if (cudaPointerGetAttributes(&attributes, address) != cudaSuccess) return cudaGetLastError(), false;
  if (attributes.type != cudaMemoryTypeDevice && attributes.type != cudaMemoryTypeManaged) return false;
  static void* const query = [] {
    void* found = nullptr;
#if CUDART_VERSION >= 12050
    cudaGetDriverEntryPointByVersion("cuMemGetAddressRange", &found, 12000, cudaEnableDefault);
#else
    cudaGetDriverEntryPoint("cuMemGetAddressRange", &found, cudaEnableDefault);
#endif
    return found;
  }();
  if (!query) fail("the CUDA driver has no cuMemGetAddressRange");
  using Address = unsigned long long;
  Address base;
  if (((int (*)(Address*, size_t*, Address))query)(&base, bytes, (Address)address) != 0) return false;
  return *start = (char*)base, true;
}
#endif

// The device memory that a companion takes for itself. Blocks that come back are kept for the next request.
class Pool {
 public:
  size_t limit = size_t(-1);
  size_t used = 0;

  static size_t cost(size_t bytes) { return (bytes + 511) / 512 * 512; }
  size_t room() const { return used < limit ? limit - used : 0; }

  char* take(size_t bytes) {
    bytes = cost(bytes);
    char* block;
    if (auto found = idle.find(bytes); found != idle.end()) {
      block = found->second;
      idle_bytes -= bytes;
      idle.erase(found);
    } else {
      make_way(bytes);
      check(cudaMalloc((void**)&block, bytes), "an allocation for a shadow or a snapshot");
    }
    charge(bytes);
    return block;
  }

  void give_back(char* block, size_t bytes) {
    idle.emplace(cost(bytes), block);
    idle_bytes += cost(bytes);
    used -= cost(bytes);
  }

  // Counts memory that was allocated elsewhere.
  void charge(size_t bytes) {
    used += bytes;
    make_way(0);
    report.peak_bytes = (std::max)(report.peak_bytes, used + idle_bytes);
  }

  ~Pool() {
    for (auto& block : idle) cudaFree(block.second);
  }

 private:
  std::multimap<size_t, char*> idle;
  size_t idle_bytes = 0;

  void make_way(size_t bytes) {
    while (!idle.empty() && used + idle_bytes + bytes > limit) {
      cudaFree(idle.begin()->second);
      idle_bytes -= idle.begin()->first;
      idle.erase(idle.begin());
    }
  }
};

// The contents that a buffer had after this many steps, of which the last wrote it.
using Version = size_t;
constexpr Version no_version = Version(-1);

struct Snapshot {
  Pool& pool;
  size_t bytes;
  char* data;
  Snapshot(Pool& from, size_t count) : pool(from), bytes(count), data(from.take(count)) {}
  Snapshot(const Snapshot&) = delete;
  ~Snapshot() { pool.give_back(data, bytes); }
};

// A snapshot lasts while something holds it.
using Snapshots = std::vector<std::shared_ptr<Snapshot>>;

// One allocation of device memory, or one __device__ or __constant__ variable.
struct Buffer {
  char* start = nullptr;
  size_t bytes = 0;
  char* shadow = nullptr;
  // The caller's name for it, if the caller gave its shadow.
  const char* name = nullptr;
  bool is_symbol = false;
  bool is_own = false;  // The primal allocated it.
  bool is_freed = false;
  // What allocated it, which alone may use it again.
  const void* kind = nullptr;
  bool is_varied = false;  // It may hold something that depends on an input.
  // The size of its floating-point numbers: 0 until a kernel shows it, and -1 if it has several.
  int number_size = 0;

  Version in_place = 0;
  size_t read_until = 0;       // No later step has read it yet.
  std::vector<size_t> writes;  // The steps that write it.
  std::map<Version, std::weak_ptr<Snapshot>> snapshots;
  // Where the running adjoint finds its contents, if not in place.
  char* stand_in = nullptr;

  bool holds(const void* address) const { return size_t((const char*)address - start) < bytes; }

  void note_numbers(int size) {
    if (size != 0) number_size = number_size == 0 || number_size == size ? size : -1;
  }

  std::shared_ptr<Snapshot> snapshot_of(Version version) const {
    auto found = snapshots.find(version);
    return found == snapshots.end() ? nullptr : found->second.lock();
  }

  bool is_overwritten(Version version, size_t before_step) const {
    auto next = std::lower_bound(writes.begin(), writes.end(), version);
    return next != writes.end() && *next < before_step;
  }

  std::shared_ptr<Snapshot> save(Pool& pool) {
    if (auto existing = snapshot_of(in_place)) return existing;
    auto made = std::make_shared<Snapshot>(pool, bytes);
    check(cudaMemcpyAsync(made->data, start, bytes, cudaMemcpyDeviceToDevice, 0), "a snapshot");
    snapshots[in_place] = made;
    report.snapshots++;
    return made;
  }

  void bring_back(Version version) {
    if (in_place == version) return;
    auto saved = snapshot_of(version);
    if (!saved) fail("a snapshot is missing, which is a bug in kerngrad");
    check(cudaMemcpyAsync(start, saved->data, bytes, cudaMemcpyDeviceToDevice, 0), "a copy from a snapshot");
    in_place = version;
  }
};
