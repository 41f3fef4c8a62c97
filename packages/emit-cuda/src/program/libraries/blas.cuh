#pragma once

namespace host::blas {
inline void must(cublasStatus_t status) {
  if (status != CUBLAS_STATUS_SUCCESS) fail("a call of cuBLAS failed, with status " + std::to_string(int(status)));
}

// The primal's handle may be gone by the time of a replay, or have another stream.
inline cublasHandle_t handle() {
  static KERNGRAD_PER_THREAD std::map<int, cublasHandle_t> handles;
  int device;
  check(cudaGetDevice(&device), "cudaGetDevice");
  if (!handles[device]) must(cublasCreate(&handles[device]));
  return handles[device];
}

#define KERNGRAD_BLAS(name)                                                      \
  template <class T, class... A> void call_##name(A... arguments) {              \
    if constexpr (sizeof(T) == 4) must(cublasS##name(handle(), arguments...));   \
    else must(cublasD##name(handle(), arguments...));                            \
  }
KERNGRAD_BLAS(axpy) KERNGRAD_BLAS(scal) KERNGRAD_BLAS(copy) KERNGRAD_BLAS(dot) KERNGRAD_BLAS(nrm2)
KERNGRAD_BLAS(gemv) KERNGRAD_BLAS(ger) KERNGRAD_BLAS(gemm)
#undef KERNGRAD_BLAS

inline cublasOperation_t opposite(cublasOperation_t operation) { return operation == CUBLAS_OP_N ? CUBLAS_OP_T : CUBLAS_OP_N; }

// The operand of a product, which has this many rows and columns once the operation is applied.
template <class T> Matrix<T> operand(const T* start, cublasOperation_t operation, int rows, int columns, int leading) {
  return operation == CUBLAS_OP_N ? Matrix<T>{(T*)start, rows, columns, 1, leading} : Matrix<T>{(T*)start, rows, columns, leading, 1};
}

template <class T> void require_apart(int n, const T* x, int incx, const T* y, int incy) {
  const long long distance = std::abs(y - x), step = std::abs(incx);
  if (incx == incy && distance != 0 && distance < n * step && distance % step == 0)
    fail("a call of cuBLAS writes a vector that overlaps its input in part");
}

template <class T>
cublasStatus_t axpy(cublasHandle_t, int n, Place alpha, const T* x, int incx, T* y, int incy) {
  if (n <= 0) return CUBLAS_STATUS_SUCCESS;
  require_apart(n, x, incx, y, incy);
  const Passed<T> a = scalar_at<T>(alpha);
  const bool x_varies = is_varied(x);
  const Action primal = [=] { call_axpy<T>(n, &a.held, x, incx, y, incy); };
  const Action tangent = [=] {
    if (x_varies) call_axpy<T>(n, &a.held, shadow(x), incx, shadow(y), incy);
    blend(T(1), shadow(column(y, n, incy)), a.tangent(), column(x, n, incx));
    primal();
  };
  const Action adjoint = [=] {
    add_to_adjoint(a, shadow(column(y, n, incy)), before(column(x, n, incx)));
    if (x_varies && incx == 0) fail("cuBLAS's axpy has no adjoint for a step of 0");
    if (x_varies) call_axpy<T>(n, &a.held, shadow(y), incy, shadow(x), incx);
  };
  record->expect_sums(1);
  record->perform("axpy", {input("x", x, bool(a.cell)), output("y", y, true)}, {primal, tangent, adjoint, bool(a.cell), true});
  return CUBLAS_STATUS_SUCCESS;
}

template <class T>
cublasStatus_t scal(cublasHandle_t, int n, Place alpha, T* x, int incx) {
  if (n <= 0 || incx <= 0) return CUBLAS_STATUS_SUCCESS;
  const Passed<T> a = scalar_at<T>(alpha);
  const Action primal = [=] { call_scal<T>(n, &a.held, x, incx); };
  const Action tangent = [=] { scale_tangent(a, column(x, n, incx)), primal(); };
  const Action adjoint = [=] { scale_adjoint(a, column(x, n, incx)); };
  Argument array = scaled("x", a, x);
  array.access |= reads;
  record->perform("scal", {array}, {primal, tangent, adjoint, bool(a.cell), true});
  return CUBLAS_STATUS_SUCCESS;
}

template <class T>
cublasStatus_t copy(cublasHandle_t, int n, const T* x, int incx, T* y, int incy) {
  if (n <= 0 || (x == y && incx == incy)) return CUBLAS_STATUS_SUCCESS;
  require_apart(n, x, incx, y, incy);
  const T weight = is_varied(x);
  const Matrix<T> from = column(x, n, incx), to = column(y, n, incy);
  const Action primal = [=] { call_copy<T>(n, x, incx, y, incy); };
  const Action tangent = [=] { blend(T(0), shadow(to), weight, shadow(from)), primal(); };
  const Action adjoint = [=] {
    if (weight != 0 && incx == 0) fail("cuBLAS's copy has no adjoint for a step of 0");
    blend(T(1), shadow(from), weight, shadow(to));
    blend(T(0), shadow(to));
  };
  record->perform("copy", {input("x", x), output("y", y, false)}, {primal, tangent, adjoint, false, true});
  return CUBLAS_STATUS_SUCCESS;
}

// The cell of a dot product.
template <class T>
Cell cell_of_dot(int n, const T* x, int incx, const T* y, int incy) {
  const bool x_varies = is_varied(x), y_varies = is_varied(y);
  const Cell cell = n > 0 && (x_varies || y_varies) ? record->cells.make(1) : Cell();
  const Action tangent = [=] {
    T by_x = 0, by_y = 0;
    if (x_varies) call_dot<T>(n, shadow(x), incx, y, incy, &by_x);
    if (y_varies) call_dot<T>(n, x, incx, shadow(y), incy, &by_y);
    *cell = double(by_x) + by_y;
  };
  const Action adjoint = [=] {
    const T seed = T(*cell);
    if ((x_varies && incx == 0) || (y_varies && incy == 0)) fail("cuBLAS's dot has no adjoint for a step of 0");
    if (seed != 0 && x_varies) call_axpy<T>(n, &seed, before(y), incy, shadow(x), incx);
    if (seed != 0 && y_varies) call_axpy<T>(n, &seed, before(x), incx, shadow(y), incy);
  };
  if (cell) record->perform("dot", {input("x", x, y_varies), input("y", y, x_varies)}, {nullptr, tangent, adjoint});
  return cell;
}

template <class T>
cublasStatus_t dot(cublasHandle_t, int n, const T* x, int incx, const T* y, int incy, Place result) {
  T sum;
  call_dot<T>(n, x, incx, y, incy, &sum);
  const Number<T> number(sum, cell_of_dot(n, x, incx, y, incy));
  return host::copy(result, &number, sizeof(T)), CUBLAS_STATUS_SUCCESS;
}

template <class T>
cublasStatus_t nrm2(cublasHandle_t, int n, const T* x, int incx, Place result) {
  T norm;
  call_nrm2<T>(n, x, incx, &norm);
  const Number<T> number(norm, norm == 0 ? Cell() : record->cells.combine(cell_of_dot(n, x, incx, x, incx), 0.5 / norm));
  return host::copy(result, &number, sizeof(T)), CUBLAS_STATUS_SUCCESS;
}

// c = alpha a b + beta c. `multiply` adds a factor times such a product to a third array. The other two add alpha times
// a product with the seeds to the adjoint of a or of b, given the other operand.
template <class T, class Multiply, class ByLeft, class ByRight>
void perform_product(const char* name, Place alpha, Matrix<T> a, Matrix<T> b, Place beta, Matrix<T> c, const T* starts[3],
                     Multiply multiply, ByLeft add_to_left, ByRight add_to_right) {
  const T *left = starts[0], *right = starts[1];
  T* result = (T*)starts[2];
  const Passed<T> factor = scalar_at<T>(alpha), keep = scalar_at<T>(beta);
  const bool left_varies = is_varied(left), right_varies = is_varied(right);
  const Action primal = [=] { multiply(factor.held, left, right, keep.held, result); };
  const Action tangent = [=] {
    scale_tangent(keep, c);
    if (factor.tangent() != 0) multiply(factor.tangent(), left, right, T(1), shadow(result));
    if (left_varies) multiply(factor.held, shadow(left), right, T(1), shadow(result));
    if (right_varies) multiply(factor.held, left, shadow(right), T(1), shadow(result));
    primal();
  };
  const Action adjoint = [=] {
    add_to_adjoint(factor, shadow(c), before(a), before(b));
    if (left_varies) add_to_left(factor.held, shadow(result), before(right), shadow(left));
    if (right_varies) add_to_right(factor.held, shadow(result), before(left), shadow(right));
    scale_adjoint(keep, c);
  };
  const std::vector<Argument> arrays = {input("its first factor", left, right_varies || factor.cell),
                                        input("its second factor", right, left_varies || factor.cell),
                                        scaled("its result", keep, result)};
  record->perform(name, arrays, {primal, tangent, adjoint, factor.cell || keep.cell, true});
}

template <class T>
cublasStatus_t gemv(cublasHandle_t, cublasOperation_t operation, int m, int n, Place alpha, const T* a, int lda, const T* x,
                    int incx, Place beta, T* y, int incy) {
  if (m == 0 || n == 0) return CUBLAS_STATUS_SUCCESS;
  const bool is_plain = operation == CUBLAS_OP_N;
  const int rows = is_plain ? m : n, columns = is_plain ? n : m;
  const T one = 1, *starts[] = {a, x, y};
  perform_product(
      "gemv", alpha, operand(a, operation, rows, columns, lda), column(x, columns, incx), beta, column(y, rows, incy), starts,
      [=](T factor, const T* matrix, const T* vector, T keep, T* sum) {
        call_gemv<T>(operation, m, n, &factor, matrix, lda, vector, incx, &keep, sum, incy);
      },
      [=](T factor, const T* seeds, const T* vector, T* sum) {
        if (is_plain) call_ger<T>(m, n, &factor, seeds, incy, vector, incx, sum, lda);
        else call_ger<T>(m, n, &factor, vector, incx, seeds, incy, sum, lda);
      },
      [=](T factor, const T* seeds, const T* matrix, T* sum) {
        call_gemv<T>(opposite(operation), m, n, &factor, matrix, lda, seeds, incy, &one, sum, incx);
      });
  return CUBLAS_STATUS_SUCCESS;
}

template <class T>
cublasStatus_t gemm(cublasHandle_t, cublasOperation_t on_a, cublasOperation_t on_b, int m, int n, int k, Place alpha, const T* a,
                    int lda, const T* b, int ldb, Place beta, T* c, int ldc) {
  if (m == 0 || n == 0) return CUBLAS_STATUS_SUCCESS;
  const T one = 1, *starts[] = {a, b, c};
  perform_product(
      "gemm", alpha, operand(a, on_a, m, k, lda), operand(b, on_b, k, n, ldb), beta, operand(c, CUBLAS_OP_N, m, n, ldc), starts,
      [=](T factor, const T* left, const T* right, T keep, T* sum) {
        call_gemm<T>(on_a, on_b, m, n, k, &factor, left, lda, right, ldb, &keep, sum, ldc);
      },
      [=](T factor, const T* seeds, const T* right, T* sum) {
        if (on_a == CUBLAS_OP_N) call_gemm<T>(CUBLAS_OP_N, opposite(on_b), m, k, n, &factor, seeds, ldc, right, ldb, &one, sum, lda);
        else call_gemm<T>(on_b, CUBLAS_OP_T, k, m, n, &factor, right, ldb, seeds, ldc, &one, sum, lda);
      },
      [=](T factor, const T* seeds, const T* left, T* sum) {
        if (on_b == CUBLAS_OP_N) call_gemm<T>(opposite(on_a), CUBLAS_OP_N, k, n, m, &factor, left, lda, seeds, ldc, &one, sum, ldb);
        else call_gemm<T>(CUBLAS_OP_T, on_a, n, k, m, &factor, seeds, ldc, left, lda, &one, sum, ldb);
      });
  return CUBLAS_STATUS_SUCCESS;
}

inline cublasStatus_t transfer(int n, int size, Place from, int from_step, Place to, int to_step) {
  const bool is_dense = from_step == 1 && to_step == 1;
  for (size_t i = 0; i < size_t(is_dense ? 1 : n); i++)
    host::copy(to + i * to_step * size, from + i * from_step * size, is_dense ? size_t(n) * size : size);
  return CUBLAS_STATUS_SUCCESS;
}
}  // namespace host::blas
