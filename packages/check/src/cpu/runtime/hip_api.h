// What HIP has beyond CUDA's runtime and vector types.
using hipDeviceProp_t = cudaDeviceProp;
constexpr unsigned hipHostMallocDefault = 0;
#define hipHostMalloc cudaMallocHost
#define hipHostFree cudaFreeHost
#define HIP_KERNEL_NAME(...) __VA_ARGS__
#define HIP_SYMBOL(name) name
#define HIP_DYNAMIC_SHARED(type, name) [[maybe_unused]] static type(&name)[] = kerngrad::cpu::DynamicShared();
#define hipLaunchKernelGGL(kernel, grid, block, bytes, stream, ...) \
  kerngrad::cpu::chevrons([&](auto&... kerngrad_given) { kernel(kerngrad_given...); }, grid, block, bytes, stream)(__VA_ARGS__)
#define unsafeAtomicAdd atomicAdd
#define safeAtomicAdd atomicAdd
#define atomicAddNoRet atomicAdd

namespace kerngrad::cpu {
template <class V> constexpr bool is_vector = false;
#define KERNGRAD_ARE_VECTORS(name) \
  template <> inline constexpr bool is_vector<name##2> = true; \
  template <> inline constexpr bool is_vector<name##3> = true; \
  template <> inline constexpr bool is_vector<name##4> = true;
KERNGRAD_ARE_VECTORS(float) KERNGRAD_ARE_VECTORS(double) KERNGRAD_ARE_VECTORS(int)
template <class V> using Vector = std::enable_if_t<is_vector<V>, V>;
template <class V> using Part = decltype(Vector<V>::x);

template <class V, class Make> V from_parts(Make make) {
  V made;
  for (size_t i = 0; i < sizeof(V) / sizeof(Part<V>); i++) (&made.x)[i] = make(i);
  return made;
}
}  // namespace kerngrad::cpu

#define KERNGRAD_VECTOR_FORM(op, A, B, left, right)                                        \
  template <class V> kerngrad::cpu::Vector<V> operator op(A a, B b) {                      \
    return kerngrad::cpu::from_parts<V>([&](size_t i) { return left op right; });          \
  }
#define KERNGRAD_VECTOR_OPERATOR(op)                                                                       \
  KERNGRAD_VECTOR_FORM(op, const V&, const V&, (&a.x)[i], (&b.x)[i])                                       \
  KERNGRAD_VECTOR_FORM(op, const V&, kerngrad::cpu::Part<V>, (&a.x)[i], b)                                 \
  KERNGRAD_VECTOR_FORM(op, kerngrad::cpu::Part<V>, const V&, a, (&b.x)[i])                                 \
  template <class V, class B> kerngrad::cpu::Vector<V>& operator op##=(V& a, const B& b) { return a = a op b; }
KERNGRAD_VECTOR_OPERATOR(+) KERNGRAD_VECTOR_OPERATOR(-) KERNGRAD_VECTOR_OPERATOR(*) KERNGRAD_VECTOR_OPERATOR(/)
template <class V> kerngrad::cpu::Vector<V> operator-(const V& a) {
  return kerngrad::cpu::from_parts<V>([&](size_t i) { return -(&a.x)[i]; });
}
