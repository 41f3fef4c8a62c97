// Warp matrix functions, in terms of shuffles. A fragment's elements are where they are on sm_80 and later.
namespace nvcuda { namespace wmma {
struct row_major;
struct col_major;
struct matrix_a;
struct matrix_b;
struct accumulator;
namespace precision { struct tf32; }
enum layout_t { mem_row_major, mem_col_major };

float __float_to_tf32(float value) {
  unsigned bits;
  asm("cvt.rna.tf32.f32 %0, %1;" : "=r"(bits) : "f"(value));
  return __uint_as_float(bits);
}

int __lane() { return (threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z)) % 32; }

// It is made of tiles of eight lines, which are rows, or the columns of B. Four lanes share a line, with `run` elements each.
template <class Use, int M, int N, int K, class T, class Layout = void> struct fragment {
  static constexpr bool is_sum = std::is_same_v<Use, accumulator>, is_right = std::is_same_v<Use, matrix_b>;
  typedef T element_type;
  typedef std::conditional_t<std::is_same_v<T, precision::tf32>, float, T> storage_element_type;
  static constexpr int run = is_sum || K == 16 ? 2 : 1, bands = M / 8, slices = (is_sum ? N : K) / (4 * run);
  static constexpr int distinct = run * bands * slices;
  static constexpr int num_elements = !is_sum && std::is_same_v<T, __half> ? 16 : distinct;
  static constexpr int num_storage_elements = num_elements;
  storage_element_type x[num_elements];

  static void __check() { if constexpr (M != N || std::is_integral_v<T>) __kerngrad_other_fragment(); }
  static int __index(int band, int slice, int i) { return run * (is_right ? slices * band + slice : bands * slice + band) + i; }
  static unsigned __offset(int i, unsigned stride, bool has_whole_lines) {
    const int tile = i / run, band = is_right ? tile / slices : tile % bands, slice = is_right ? tile % slices : tile / bands;
    const int line = 8 * band + __lane() / 4, along = run * (4 * slice + __lane() % 4) + i % run;
    return has_whole_lines ? line * stride + along : along * stride + line;
  }
};

#define FRAGMENT_OF class Use, int M, int N, int K, class T, class Layout
#define FRAGMENT fragment<Use, M, N, K, T, Layout>

template <FRAGMENT_OF, class Value> void fill_fragment(FRAGMENT& to, const Value& value) {
#pragma unroll
  for (int i = 0; i < FRAGMENT::num_elements; i++) to.x[i] = typename FRAGMENT::storage_element_type(value);
}

template <FRAGMENT_OF, class Item> void load_matrix_sync(FRAGMENT& to, const Item* from, unsigned stride, layout_t layout) {
  FRAGMENT::__check();
  __syncwarp();
#pragma unroll
  for (int i = 0; i < FRAGMENT::distinct; i++)
    to.x[i] = from[FRAGMENT::__offset(i, stride, (layout == mem_col_major) == FRAGMENT::is_right)];
#pragma unroll
  for (int i = FRAGMENT::distinct; i < FRAGMENT::num_elements; i++) to.x[i] = to.x[i - FRAGMENT::distinct];
  __syncwarp();
}
template <FRAGMENT_OF, class Item> void load_matrix_sync(FRAGMENT& to, const Item* from, unsigned stride) {
  load_matrix_sync(to, from, stride, std::is_same_v<Layout, col_major> ? mem_col_major : mem_row_major);
}

template <FRAGMENT_OF> void store_matrix_sync(T* to, const FRAGMENT& from, unsigned stride, layout_t layout) {
  FRAGMENT::__check();
  __syncwarp();
#pragma unroll
  for (int i = 0; i < FRAGMENT::distinct; i++) to[FRAGMENT::__offset(i, stride, layout == mem_row_major)] = from.x[i];
  __syncwarp();
}

// The tensor cores ignore the last 13 bits of a float.
float __factor(float value) { return __uint_as_float(__float_as_uint(value) & 0xffffe000); }
double __factor(double value) { return value; }
template <class Narrow> float __factor(Narrow value) { return float(value); }

template <class D, class A, class B, class C> void mma_sync(D& d, const A& a, const B& b, const C& c, bool saturates = false) {
  A::__check();
  if (saturates) __trap();
  typedef decltype(__factor(a.x[0])) Real;
  const int group = __lane() / 4, member = __lane() % 4;
  Real sums[C::distinct];
#pragma unroll
  for (int i = 0; i < C::distinct; i++) sums[i] = Real(c.x[i]);
  // Written out, this loop would make a derivative slow to compile.
#pragma unroll 1
  for (int holder = 0; holder < 4; holder++) {
#pragma unroll
    for (int k = 0; k < A::slices * A::run; k++) {
      const int slice = k / A::run;
      Real rows[A::bands];
#pragma unroll
      for (int band = 0; band < A::bands; band++)
        rows[band] = __shfl_sync(0xffffffff, __factor(a.x[A::__index(band, slice, k % A::run)]), 4 * group + holder);
#pragma unroll
      for (int j = 0; j < 2 * B::bands; j++) {
        const Real own = __factor(b.x[B::__index(j / 2, slice, k % A::run)]);
        const Real column = __shfl_sync(0xffffffff, own, 8 * member + 4 * (j % 2) + holder);
#pragma unroll
        for (int band = 0; band < A::bands; band++) sums[C::__index(band, j / 2, j % 2)] += rows[band] * column;
      }
    }
  }
#pragma unroll
  for (int i = 0; i < C::distinct; i++) d.x[i] = typename D::element_type(sums[i]);
}
}}
