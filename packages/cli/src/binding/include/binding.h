// The entry point of a binding's library. It follows one of the platforms, and plan.py fills its two lists.
namespace kerngrad::binding {
union Word {
  unsigned long long bits;
  double real;
};

enum Action { forward, saved_bytes, workspace_bytes, backward, bounds, companion, clear, copy, upload, download, capturing };

struct Call {
  Action action;
  dim3 grid, block;
  unsigned shared_bytes;
  cudaStream_t stream;
  void* saved;
  unsigned long long saved_bytes;
  void* workspace;
  unsigned long long workspace_bytes;
  // The kernel's integers, then each array's length, and then whether each is new.
  const long long* integers;
  // Columns of the arrays and then the reals: the arguments, and then each kind of shadow.
  const Word* words;

  bool has_threads() const { return grid.x > 0 && grid.y > 0 && grid.z > 0; }
};

// An argument that is put together from its numbers and pointers, whatever its constructors are and its fields hide.
template <class T> struct Value {
  alignas(T) unsigned char bytes[sizeof(T)] = {};

  template <class Leaf> Value& put(unsigned offset, Leaf leaf) { return memcpy(bytes + offset, &leaf, sizeof leaf), *this; }
  T get() { return *(T*)bytes; }
};

// Where a struct is, given where one of its fields is.
inline unsigned long long owner_of(Word field, unsigned offset) { return field.bits ? field.bits - offset : 0; }

inline cudaError_t clear_bytes(unsigned long long address, unsigned long long bytes, cudaStream_t stream) {
  return address != 0 && bytes > 0 ? cudaMemsetAsync((void*)address, 0, (size_t)bytes, stream) : cudaSuccess;
}

inline cudaError_t set_global(const void* variable, const void* from, size_t bytes, cudaStream_t stream) {
  void* address = nullptr;
  const cudaError_t status = cudaGetSymbolAddress(&address, variable);
  return status == cudaSuccess ? cudaMemcpyAsync(address, from, bytes, cudaMemcpyDeviceToDevice, stream) : status;
}

// A graph cannot capture a copy from the stack, and no kernel may write __constant__ memory. So `stage` writes `staged`.
template <class T>
cudaError_t set_global(const void* variable, void (*stage)(T), const void* staged, T value, cudaStream_t stream) {
  void* address = nullptr;
  cudaError_t status = cudaGetSymbolAddress(&address, staged);
  if (status == cudaSuccess) status = launch_one(stage, value, stream);
  return status == cudaSuccess ? set_global(variable, address, sizeof value, stream) : status;
}
}  // namespace kerngrad::binding

// The actions that depend on the kernel. It comes after that, and outside our namespace, which would hide the source's names.
cudaError_t kerngrad_perform(const kerngrad::binding::Call& call, long long& result);

namespace kerngrad::binding {
inline cudaError_t dispatch(const Call& call, long long& result) {
  const size_t bytes = (size_t)call.saved_bytes;
  switch (call.action) {
    case clear:
      return clear_bytes((unsigned long long)call.saved, bytes, call.stream);
    case copy:
      return cudaMemcpyAsync(call.saved, call.workspace, bytes, cudaMemcpyDeviceToDevice, call.stream);
    case upload:
    case download: {
      const cudaMemcpyKind kind = call.action == upload ? cudaMemcpyHostToDevice : cudaMemcpyDeviceToHost;
      const cudaError_t status = cudaMemcpyAsync(call.saved, call.workspace, bytes, kind, call.stream);
      return status == cudaSuccess ? wait_for(call.stream) : status;
    }
    case capturing:
      return is_capturing(call.stream, result);
    default:
      return kerngrad_perform(call, result);
  }
}
}  // namespace kerngrad::binding

KERNGRAD_EXPORT const char* kerngrad_error() { return kerngrad::binding::message; }

// Gives a query's answer, 0 after a launch, or -1 after a failure.
KERNGRAD_EXPORT long long kerngrad_run(const long long* integers, const kerngrad::binding::Word* words) {
  using namespace kerngrad::binding;
  const Call call = {Action(words[0].bits),
                     dim3(integers[0], integers[1], integers[2]),
                     dim3(integers[3], integers[4], integers[5]),
                     unsigned(integers[6]),
                     (cudaStream_t)words[2].bits,
                     (void*)words[3].bits,
                     words[4].bits,
                     (void*)words[5].bits,
                     words[6].bits,
                     integers + 7,
                     words + 7};
  long long result = 0;
  message[0] = 0;
  const cudaError_t status = at_place(words[1].bits, [&] { return dispatch(call, result); });
  if (status != cudaSuccess && !message[0]) note("%s", cudaGetErrorString(status));
  return status == cudaSuccess ? result : -1;
}
