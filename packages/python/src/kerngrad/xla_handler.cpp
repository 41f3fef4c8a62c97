// The one handler that XLA calls for every kernel. It unpacks the call for jax_calls.py, and lends it device memory.
#include "xla/ffi/api/c_api.h"

#include <utility>
#include <vector>

#define EXPORT extern "C" __attribute__((visibility("default")))

namespace {
struct Loans {
  XLA_FFI_CallFrame* frame;
  std::vector<std::pair<void*, size_t>> blocks;
};

constexpr size_t message_bytes = 8192, boundary = 256;

// It writes a message if it fails.
using Callback = void (*)(const char* call, size_t call_bytes, void** buffers, int device, void* stream, Loans* loans,
                          char* message, size_t message_bytes);
Callback callback;

bool describes_itself(XLA_FFI_CallFrame* frame) {
  // Versions of XLA name this type differently.
  auto* extension = frame->extension_start;
  if (!extension || extension->type != XLA_FFI_Extension_Metadata) return false;
  XLA_FFI_Metadata* metadata = reinterpret_cast<XLA_FFI_Metadata_Extension*>(extension)->metadata;
  metadata->api_version = {XLA_FFI_Api_Version_STRUCT_SIZE, nullptr, XLA_FFI_API_MAJOR, XLA_FFI_API_MINOR};
  metadata->traits = 0;
  return true;
}

void discard(const XLA_FFI_Api* api, XLA_FFI_Error* error) {
  XLA_FFI_Error_Destroy_Args arguments = {XLA_FFI_Error_Destroy_Args_STRUCT_SIZE, nullptr, error};
  if (error) api->XLA_FFI_Error_Destroy(&arguments);
}

XLA_FFI_Error* run(XLA_FFI_CallFrame* frame, int device, void* stream) {
  std::vector<void*> buffers;
  for (int64_t i = 0; i < frame->args.size; i++) buffers.push_back(static_cast<XLA_FFI_Buffer*>(frame->args.args[i])->data);
  for (int64_t i = 0; i < frame->rets.size; i++) buffers.push_back(static_cast<XLA_FFI_Buffer*>(frame->rets.rets[i])->data);
  const auto* call = static_cast<XLA_FFI_ByteSpan*>(frame->attrs.attrs[0]);
  Loans loans = {frame, {}};
  char message[message_bytes] = "";
  callback(call->ptr, call->len, buffers.data(), device, stream, &loans, message, message_bytes);
  // XLA's allocator reuses memory only in the stream's order.
  for (auto [data, size] : loans.blocks) {
    XLA_FFI_DeviceMemory_Free_Args block = {XLA_FFI_DeviceMemory_Free_Args_STRUCT_SIZE, nullptr, frame->ctx, size, data};
    discard(frame->api, frame->api->XLA_FFI_DeviceMemory_Free(&block));
  }
  XLA_FFI_Error_Create_Args error = {XLA_FFI_Error_Create_Args_STRUCT_SIZE, nullptr, message, XLA_FFI_Error_Code_INVALID_ARGUMENT};
  return message[0] ? frame->api->XLA_FFI_Error_Create(&error) : nullptr;
}
}  // namespace

EXPORT void kerngrad_set_callback(Callback given) { callback = given; }

// Gives null if there is no memory.
EXPORT void* kerngrad_borrow(Loans* loans, size_t size) {
  XLA_FFI_CallFrame* frame = loans->frame;
  XLA_FFI_DeviceMemory_Allocate_Args block = {
      XLA_FFI_DeviceMemory_Allocate_Args_STRUCT_SIZE, nullptr, frame->ctx, size, boundary, nullptr};
  if (XLA_FFI_Error* error = frame->api->XLA_FFI_DeviceMemory_Allocate(&block)) return discard(frame->api, error), nullptr;
  loans->blocks.emplace_back(block.data, size);
  return block.data;
}

EXPORT XLA_FFI_Error* kerngrad_on_cpu(XLA_FFI_CallFrame* frame) {
  return describes_itself(frame) ? nullptr : run(frame, -1, nullptr);
}

EXPORT XLA_FFI_Error* kerngrad_on_gpu(XLA_FFI_CallFrame* frame) {
  if (describes_itself(frame)) return nullptr;
  XLA_FFI_Stream_Get_Args stream = {XLA_FFI_Stream_Get_Args_STRUCT_SIZE, nullptr, frame->ctx, nullptr};
  XLA_FFI_DeviceOrdinal_Get_Args device = {XLA_FFI_DeviceOrdinal_Get_Args_STRUCT_SIZE, nullptr, frame->ctx, 0};
  if (XLA_FFI_Error* error = frame->api->XLA_FFI_Stream_Get(&stream)) return error;
  if (XLA_FFI_Error* error = frame->api->XLA_FFI_DeviceOrdinal_Get(&device)) return error;
  return run(frame, device.device_ordinal, stream.stream);
}
