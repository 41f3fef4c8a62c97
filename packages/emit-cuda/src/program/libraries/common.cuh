#pragma once

namespace host {
// A number that a library is given the address of, on either side.
template <class T> Passed<T> scalar_at(Place from) {
  Number<T> number;
  copy(&number, from, sizeof(T));
  return noted(Passed<T>(number));
}

inline bool is_varied(const void* array) {
  const Buffer* buffer = record->find(array);
  return buffer && buffer->is_varied;
}

// An array that a call reads. `is_kept` says that its adjoint does too.
template <class T> Argument input(const char* name, const T* array, bool is_kept = false) {
  return {name, array, reads | (is_varied(array) ? active : 0u) | (is_kept ? adjoint_reads : 0u), number_size<T>};
}

// An array that a call writes, and that it first reads if `is_read`.
template <class T> Argument output(const char* name, T* array, bool is_read, bool is_kept = false) {
  return {name, array, writes | active | (is_read ? reads : 0u) | (is_kept ? adjoint_reads : 0u), number_size<T>};
}

// A matrix, or a vector as one column.
template <class T>
struct Matrix {
  T* first;
  long long rows, columns, row_step, column_step;
  __host__ __device__ size_t count() const { return size_t(rows * columns); }
  __device__ T& operator()(long long row, long long column) const { return first[row * row_step + column * column_step]; }
  __device__ T& operator[](size_t i) const { return (*this)(i % rows, i / rows); }
  Matrix transposed() const { return {first, columns, rows, column_step, row_step}; }
  Matrix at(const T* other) const { return {(T*)other, rows, columns, row_step, column_step}; }
};

// With a negative step, the last element comes first in memory.
template <class T> Matrix<T> column(const T* start, long long count, long long step) {
  return {(T*)start + (step < 0 ? (1 - count) * step : 0), count, 1, step, 0};
}

// to = a to + b from, where a factor of zero reads nothing.
template <class T>
__global__ void blend_elements(T a, Matrix<T> to, T b, Matrix<T> from) {
  KERNGRAD_EACH(i, to.count()) to[i] = (a == 0 ? T(0) : a * to[i]) + (b == 0 ? T(0) : b * from[i]);
}

template <class T> void blend(T a, Matrix<T> to, T b = 0, Matrix<T> from = {}) {
  if (a != 1 || b != 0) run("a library's derivative", blend_elements<T>, shape_for(to.count()), a, to, b, from);
}

// The sum of the seeds times the product of two matrices, or times `left` alone if `right` is empty.
template <class T>
__global__ void weigh_product(Matrix<T> seeds, Matrix<T> left, Matrix<T> right, T* sum) {
  T own = 0;
  KERNGRAD_EACH(i, seeds.count()) {
    if (seeds[i] == 0) continue;
    T element = right.first ? T(0) : left[i];
    for (long long k = 0; k < right.rows; k++) element += left(i % seeds.rows, k) * right(k, i / seeds.rows);
    own += seeds[i] * element;
  }
  if (own != 0) atomicAdd(sum, own);
}

template <class T> void add_to_adjoint(const Passed<T>& factor, Matrix<T> seeds, Matrix<T> left, Matrix<T> right = {}) {
  if (!factor.cell) return;
  run("a library's derivative", weigh_product<T>, shape_for(seeds.count()), seeds, left, right, factor.start_sum(0));
  factor.finish_sum(0);
}

template <class T> Matrix<T> shadow(const Matrix<T>& matrix) { return matrix.at(shadow(matrix.first)); }
template <class T> Matrix<T> before(const Matrix<T>& matrix) { return matrix.at(before(matrix.first)); }

// What y = ... + beta y does to the tangent of y, and on the way back to its adjoint and to beta's.
template <class T> void scale_tangent(const Passed<T>& beta, Matrix<T> y) { blend(beta.held, shadow(y), beta.tangent(), y); }
template <class T> void scale_adjoint(const Passed<T>& beta, Matrix<T> y) {
  add_to_adjoint(beta, shadow(y), before(y));
  blend(beta.held, shadow(y));
}
template <class T> Argument scaled(const char* name, const Passed<T>& beta, T* y) {
  record->expect_sums(1);
  return output(name, y, beta.held != 0 || beta.cell, bool(beta.cell));
}
}  // namespace host
