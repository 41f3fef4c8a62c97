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
  size_t gathered;    // Launches whose adjoints ran as gathers.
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

inline void copy_within_device(void* to, const void* from, size_t bytes) {
  check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToDevice, 0), "a copy on the device");
}
