#pragma once

#ifdef __HIPCC__
namespace host {
// Finds the allocation of device memory that holds an address.
inline bool find_allocation(const void* address, char** start, size_t* bytes) {
  hipPointerAttribute_t attributes;
  if (hipPointerGetAttributes(&attributes, address) != hipSuccess) return (void)hipGetLastError(), false;
#if HIP_VERSION_MAJOR >= 6
  const hipMemoryType type = attributes.type;
#else
  const hipMemoryType type = attributes.memoryType;
#endif
  if (type != hipMemoryTypeDevice && !attributes.isManaged) return false;
  return hipMemGetAddressRange((hipDeviceptr_t*)start, bytes, (hipDeviceptr_t)address) == hipSuccess;
}
}  // namespace host
#endif
