// The real vector and matrix functions of cuBLAS that host functions have rules for.
#pragma once
using cublasHandle_t = struct cublasContext*;
enum cublasStatus_t { CUBLAS_STATUS_SUCCESS };
enum cublasOperation_t { CUBLAS_OP_N, CUBLAS_OP_T, CUBLAS_OP_C };
enum cublasPointerMode_t { CUBLAS_POINTER_MODE_HOST, CUBLAS_POINTER_MODE_DEVICE };

inline cublasStatus_t cublasCreate(cublasHandle_t* handle) { return *handle = (cublasHandle_t)handle, CUBLAS_STATUS_SUCCESS; }
inline cublasStatus_t cublasDestroy(cublasHandle_t) { return CUBLAS_STATUS_SUCCESS; }
inline cublasStatus_t cublasSetStream(cublasHandle_t, cudaStream_t) { return CUBLAS_STATUS_SUCCESS; }
inline cublasStatus_t cublasSetPointerMode(cublasHandle_t, cublasPointerMode_t) { return CUBLAS_STATUS_SUCCESS; }
inline cublasStatus_t cublasSetVector(int n, int size, const void* from, int from_step, void* to, int to_step) {
  for (long i = 0; i < n; i++) memcpy((char*)to + i * to_step * size, (const char*)from + i * from_step * size, size);
  return CUBLAS_STATUS_SUCCESS;
}
constexpr auto cublasGetVector = cublasSetVector;

namespace kerngrad::cpu::blas {
template <class T> T& element(T* x, int n, int step, int i) { return x[step < 0 ? (i + 1 - n) * step : i * step]; }
template <class T> T entry(const T* a, cublasOperation_t operation, int leading, int row, int column) {
  return operation == CUBLAS_OP_N ? a[row + column * leading] : a[column + row * leading];
}

template <class T> cublasStatus_t axpy(cublasHandle_t, int n, const T* alpha, const T* x, int incx, T* y, int incy) {
  for (int i = 0; i < n && *alpha != 0; i++) element(y, n, incy, i) += *alpha * element(x, n, incx, i);
  return CUBLAS_STATUS_SUCCESS;
}
template <class T> cublasStatus_t scal(cublasHandle_t, int n, const T* alpha, T* x, int incx) {
  for (int i = 0; i < n && incx > 0; i++) x[i * incx] *= *alpha;
  return CUBLAS_STATUS_SUCCESS;
}
template <class T> cublasStatus_t copy(cublasHandle_t, int n, const T* x, int incx, T* y, int incy) {
  for (int i = 0; i < n; i++) element(y, n, incy, i) = element(x, n, incx, i);
  return CUBLAS_STATUS_SUCCESS;
}
template <class T> cublasStatus_t dot(cublasHandle_t, int n, const T* x, int incx, const T* y, int incy, T* result) {
  T sum = 0;
  for (int i = 0; i < n; i++) sum += element(x, n, incx, i) * element(y, n, incy, i);
  return *result = sum, CUBLAS_STATUS_SUCCESS;
}
template <class T> cublasStatus_t nrm2(cublasHandle_t handle, int n, const T* x, int incx, T* result) {
  dot(handle, incx > 0 ? n : 0, x, incx, x, incx, result);
  return *result = sqrt(*result), CUBLAS_STATUS_SUCCESS;
}
template <class T>
cublasStatus_t gemv(cublasHandle_t, cublasOperation_t operation, int m, int n, const T* alpha, const T* a, int lda, const T* x,
                    int incx, const T* beta, T* y, int incy) {
  const int rows = operation == CUBLAS_OP_N ? m : n, columns = m + n - rows;
  for (int i = 0; i < rows; i++) {
    T sum = 0, &result = element(y, rows, incy, i);
    for (int j = 0; j < columns; j++) sum += entry(a, operation, lda, i, j) * element(x, columns, incx, j);
    result = *alpha * sum + (*beta == 0 ? 0 : *beta * result);
  }
  return CUBLAS_STATUS_SUCCESS;
}
template <class T>
cublasStatus_t ger(cublasHandle_t, int m, int n, const T* alpha, const T* x, int incx, const T* y, int incy, T* a, int lda) {
  for (int i = 0; i < m * n; i++) a[i % m + i / m * lda] += *alpha * element(x, m, incx, i % m) * element(y, n, incy, i / m);
  return CUBLAS_STATUS_SUCCESS;
}
template <class T>
cublasStatus_t gemm(cublasHandle_t, cublasOperation_t on_a, cublasOperation_t on_b, int m, int n, int k, const T* alpha,
                    const T* a, int lda, const T* b, int ldb, const T* beta, T* c, int ldc) {
  for (int i = 0; i < m * n; i++) {
    T sum = 0, &result = c[i % m + i / m * ldc];
    for (int j = 0; j < k; j++) sum += entry(a, on_a, lda, i % m, j) * entry(b, on_b, ldb, j, i / m);
    result = *alpha * sum + (*beta == 0 ? 0 : *beta * result);
  }
  return CUBLAS_STATUS_SUCCESS;
}
}  // namespace kerngrad::cpu::blas

#define KERNGRAD_CUBLAS(name) \
  constexpr auto cublasS##name = kerngrad::cpu::blas::name<float>; \
  constexpr auto cublasD##name = kerngrad::cpu::blas::name<double>;
KERNGRAD_CUBLAS(axpy) KERNGRAD_CUBLAS(scal) KERNGRAD_CUBLAS(copy) KERNGRAD_CUBLAS(dot) KERNGRAD_CUBLAS(nrm2)
KERNGRAD_CUBLAS(gemv) KERNGRAD_CUBLAS(ger) KERNGRAD_CUBLAS(gemm)
