// Warp matrix functions, for square shapes. The elements lie in the lanes as the PTX manual draws them for `mma`.
#pragma once
#include <cuda_fp16.h>
namespace nvcuda::wmma {
struct row_major;
struct col_major;
struct matrix_a;
struct matrix_b;
struct accumulator;
namespace precision { struct tf32; }
enum layout_t { mem_row_major, mem_col_major };

inline float __float_to_tf32(float value) { return __uint_as_float((__float_as_uint(value) + 0x1000) & ~0x1fffu); }

template <class Use, int M, int N, int K, class T, class Layout = void> struct fragment {
  static_assert(M == N, "the CPU runner has only square fragments");
  static constexpr bool is_a = std::is_same_v<Use, matrix_a>, is_b = std::is_same_v<Use, matrix_b>;
  static constexpr int rows = is_b ? K : M, columns = is_a ? K : N, distinct = rows * columns / 32;
  static constexpr int num_elements = (is_a || is_b) && std::is_same_v<T, __half> ? 16 : distinct;
  static constexpr int num_storage_elements = num_elements;
  using element_type = T;
  using storage_element_type = std::conditional_t<std::is_same_v<T, precision::tf32>, float, T>;
  storage_element_type x[num_elements];

  static int at(int lane, int i, int row_step, int column_step) {
    const int group = lane / 4, member = lane % 4;
    const auto place = [&](int row, int column) { return row * row_step + column * column_step; };
    i %= distinct;
    if (is_a && K < 16) return place(group + 8 * (i & 1), member + 4 * (i >> 1));
    if (is_b && K < 16) return place(member + 4 * (i & 1), group + 8 * (i >> 1));
    if (is_b) return place(2 * member + (i & 1) + 4 * (i & 2), group + 2 * (i & 4));
    return place(group + 4 * (i & 2), 2 * member + (i & 1) + 2 * (i & 4));
  }
  static int at(int i, unsigned stride, layout_t layout) {
    return layout == mem_row_major ? at(kerngrad::cpu::lane(), i, stride, 1) : at(kerngrad::cpu::lane(), i, 1, stride);
  }
  static void load(fragment& to, const storage_element_type* from, unsigned stride, layout_t layout) {
    __syncwarp();
    for (int i = 0; i < num_elements; i++) to.x[i] = from[at(i, stride, layout)];
    __syncwarp();
  }
  static constexpr layout_t own_layout = std::is_same_v<Layout, col_major> ? mem_col_major : mem_row_major;

  // The whole matrix, by rows.
  void gather(double* all) const {
    kerngrad::cpu::exchange(kerngrad::cpu::State::vote, ~0u, uintptr_t(this));
    for (int lane = 0; lane < 32; lane++) {
      for (int i = 0; i < distinct; i++) {
        storage_element_type item = ((const fragment*)kerngrad::cpu::exchanged[lane])->x[i];
        if constexpr (std::is_same_v<T, precision::tf32>) item = __uint_as_float(__float_as_uint(item) & ~0x1fffu);
        all[at(lane, i, columns, 1)] = std::conditional_t<sizeof item == 8, double, float>(item);
      }
    }
    __syncwarp();
  }
};

template <class F, class Value> void fill_fragment(F& to, const Value& value) {
  for (auto& item : to.x) item = typename F::storage_element_type(value);
}
template <class F> void load_matrix_sync(F& to, const typename F::storage_element_type* from, unsigned stride, layout_t layout = F::own_layout) {
  F::load(to, from, stride, layout);
}
template <class F> void store_matrix_sync(typename F::element_type* to, const F& from, unsigned stride, layout_t layout) {
  __syncwarp();
  for (int i = 0; i < F::num_elements; i++) to[F::at(i, stride, layout)] = from.x[i];
  __syncwarp();
}
template <class D, class A, class B, class C> void mma_sync(D& d, const A& a, const B& b, const C& c, bool = false) {
  double left[A::rows * A::columns], right[B::rows * B::columns];
  a.gather(left), b.gather(right);
  for (int i = 0; i < C::num_elements; i++) {
    const int row = C::at(kerngrad::cpu::lane(), i, 1, 0), column = C::at(kerngrad::cpu::lane(), i, 0, 1);
    double sum = std::conditional_t<sizeof c.x[0] == 8, double, float>(c.x[i]);
    for (int k = 0; k < A::columns; k++) sum += left[row * A::columns + k] * right[k * B::columns + column];
    d.x[i] = typename D::element_type(sum);
  }
}
}  // namespace nvcuda::wmma
