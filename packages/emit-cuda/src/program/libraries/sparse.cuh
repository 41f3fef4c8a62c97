#pragma once

// A product with a CSR matrix runs in these kernels, as its descriptors may be gone by the time of a replay.
namespace host::sparse {
struct Pattern {
  size_t rows;
  const int *starts, *columns;
  int base;
  bool is_transposed;
  Pattern opposite() const { return {rows, starts, columns, base, !is_transposed}; }
  Pattern as_before() const { return {rows, before(starts), before(columns), base, is_transposed}; }
};

// y += factor A x.
template <class T>
__global__ void add_product(Pattern a, const T* values, T factor, const T* x, T* y) {
  KERNGRAD_EACH(row, a.rows) {
    T sum = 0;
    for (int i = a.starts[row] - a.base; i < a.starts[row + 1] - a.base; i++) {
      if (a.is_transposed) atomicAdd(&y[a.columns[i] - a.base], factor * values[i] * x[row]);
      else sum += values[i] * x[a.columns[i] - a.base];
    }
    if (!a.is_transposed) y[row] += factor * sum;
  }
}

// Adds to the adjoints of the values and of the factor, where these are not null.
template <class T>
__global__ void add_outer_product(Pattern a, const T* values, T* values_b, T factor, T* factor_b, const T* x, const T* seeds) {
  T sum = 0;
  KERNGRAD_EACH(row, a.rows) {
    for (int i = a.starts[row] - a.base; i < a.starts[row + 1] - a.base; i++) {
      const int other = a.columns[i] - a.base;
      const T seed = seeds[a.is_transposed ? other : row], term = seed == 0 ? T(0) : seed * x[a.is_transposed ? row : other];
      if (values_b) values_b[i] += factor * term;
      if (factor_b) sum += values[i] * term;
    }
  }
  if (factor_b) atomicAdd(factor_b, sum);
}

template <class T>
void perform(Pattern a, Place alpha, const T* values, const T* x, Place beta, T* y, long long length) {
  const Passed<T> factor = scalar_at<T>(alpha), keep = scalar_at<T>(beta);
  const bool values_vary = is_varied(values), x_varies = is_varied(x);
  const Matrix<T> result = column(y, length, 1);
  const auto add = [](Pattern pattern, const T* entries, T weight, const T* vector, T* sum) {
    if (weight != 0) run("cusparseSpMV", add_product<T>, shape_for(pattern.rows), pattern, entries, weight, vector, sum);
  };
  const Action primal = [=] { blend(keep.held, result), add(a, values, factor.held, x, y); };
  const Action tangent = [=] {
    scale_tangent(keep, result);
    add(a, values, factor.tangent(), x, shadow(y));
    if (values_vary) add(a, shadow(values), factor.held, x, shadow(y));
    if (x_varies) add(a, values, factor.held, shadow(x), shadow(y));
    primal();
  };
  const Action adjoint = [=] {
    if (values_vary || factor.cell)
      run("cusparseSpMV", add_outer_product<T>, shape_for(a.rows), a.as_before(), before(values), values_vary ? shadow(values) : nullptr,
          factor.held, factor.cell ? factor.start_sum(0) : nullptr, before(x), shadow(y));
    factor.finish_sum(0);
    if (x_varies) add(a.as_before().opposite(), before(values), factor.held, shadow(y), shadow(x));
    scale_adjoint(keep, result);
  };
  const std::vector<Argument> arrays = {input("its row offsets", a.starts, true), input("its column indices", a.columns, true),
                                        input("its values", values, x_varies || factor.cell),
                                        input("x", x, values_vary || factor.cell), scaled("y", keep, y)};
  record->perform("cusparseSpMV", arrays, {primal, tangent, adjoint, factor.cell || keep.cell, true});
}

inline cusparseStatus_t multiply(cusparseHandle_t, cusparseOperation_t operation, Place alpha, cusparseConstSpMatDescr_t matrix,
                                 cusparseConstDnVecDescr_t x, Place beta, cusparseDnVecDescr_t y, cudaDataType type,
                                 cusparseSpMVAlg_t, void*) {
  int64_t rows, columns, count, length;
  const void *starts, *indices, *values, *from, *to;
  cusparseIndexType_t start_type, index_type;
  cusparseIndexBase_t base;
  cudaDataType types[3];
  const bool is_supported =
      cusparseConstCsrGet(matrix, &rows, &columns, &count, &starts, &indices, &values, &start_type, &index_type, &base, types) == 0 &&
      cusparseConstDnVecGet(x, &length, &from, types + 1) == 0 && cusparseConstDnVecGet(y, &length, &to, types + 2) == 0 &&
      start_type == CUSPARSE_INDEX_32I && index_type == CUSPARSE_INDEX_32I && (type == CUDA_R_32F || type == CUDA_R_64F) &&
      std::count(types, types + 3, type) == 3;
  if (!is_supported) fail("cusparseSpMV is supported for CSR with 32-bit indices, all in float or all in double");
  const Pattern a{size_t(rows), (const int*)starts, (const int*)indices, base == CUSPARSE_INDEX_BASE_ONE,
                  operation != CUSPARSE_OPERATION_NON_TRANSPOSE};
  if (type == CUDA_R_32F) perform(a, alpha, (const float*)values, (const float*)from, beta, (float*)to, length);
  else perform(a, alpha, (const double*)values, (const double*)from, beta, (double*)to, length);
  return CUSPARSE_STATUS_SUCCESS;
}
}  // namespace host::sparse
