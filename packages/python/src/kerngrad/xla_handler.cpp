// The one handler that XLA calls for every kernel. It unpacks the call for jax_ffi.py, and lends it device memory.
#include "xla/ffi/api/ffi.h"

#include <string_view>
#include <vector>

#define EXPORT extern "C" __attribute__((visibility("default")))

namespace ffi = xla::ffi;

namespace {
constexpr size_t message_bytes = 8192;

// It writes a message if it fails.
using Callback = void (*)(const char* call, size_t call_bytes, void** buffers, int device, void* stream,
                          ffi::ScratchAllocator* loans, char* message, size_t message_bytes);
Callback callback;

ffi::Error run(int device, void* stream, ffi::ScratchAllocator* loans, ffi::RemainingArgs inputs,
               ffi::RemainingRets results, std::string_view call) {
  std::vector<void*> buffers;
  for (size_t i = 0; i < inputs.size(); i++) buffers.push_back(inputs.get<ffi::AnyBuffer>(i)->untyped_data());
  for (size_t i = 0; i < results.size(); i++) buffers.push_back((*results.get<ffi::AnyBuffer>(i))->untyped_data());
  char message[message_bytes] = "";
  callback(call.data(), call.size(), buffers.data(), device, stream, loans, message, message_bytes);
  return message[0] ? ffi::Error::InvalidArgument(message) : ffi::Error::Success();
}

ffi::Error run_on_cpu(ffi::RemainingArgs inputs, ffi::RemainingRets results, std::string_view call) {
  return run(-1, nullptr, nullptr, inputs, results, call);
}

ffi::Error run_on_gpu(int device, void* stream, ffi::ScratchAllocator loans, ffi::RemainingArgs inputs,
                      ffi::RemainingRets results, std::string_view call) {
  return run(device, stream, &loans, inputs, results, call);
}
}  // namespace

EXPORT void kerngrad_set_callback(Callback given) { callback = given; }

// Gives null if there is no memory. XLA takes it back after the call, and reuses it only in the stream's order.
EXPORT void* kerngrad_borrow(ffi::ScratchAllocator* loans, size_t size) {
  return loans->Allocate(size).value_or(nullptr);
}

EXPORT XLA_FFI_Handler kerngrad_on_cpu;
XLA_FFI_DEFINE_HANDLER_SYMBOL(kerngrad_on_cpu, run_on_cpu,
                              ffi::Ffi::Bind().RemainingArgs().RemainingRets().Attr<std::string_view>("call"));

EXPORT XLA_FFI_Handler kerngrad_on_gpu;
XLA_FFI_DEFINE_HANDLER_SYMBOL(kerngrad_on_gpu, run_on_gpu,
                              ffi::Ffi::Bind()
                                  .Ctx<ffi::DeviceOrdinal>()
                                  .Ctx<ffi::PlatformStream<void*>>()
                                  .Ctx<ffi::ScratchAllocator>()
                                  .RemainingArgs()
                                  .RemainingRets()
                                  .Attr<std::string_view>("call"));
