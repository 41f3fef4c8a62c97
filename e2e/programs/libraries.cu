// Solvers that call cuBLAS, cuFFT and cuSPARSE.
#include <cublas_v2.h>
#include <cufft.h>
#include <cusparse.h>

#include "kernels.cu"

inline cublasHandle_t blas;

__global__ void tridiagonal(int n, double k, const double* x, double* a) {
  EACH(i, n * n) a[i] = i % n == i / n ? 2 + k * x[i % n] : abs(i % n - i / n) == 1 ? -0.7 : 0;
}

PROGRAM(conjugate_gradients) {
  double *a = device_array<double>(n * n), *r = device_array<double>(n), *p = device_array<double>(n), *q = device_array<double>(n);
  const double one = 1, zero = 0;
  double squared, norm;
  tridiagonal<<<1, 4>>>(n, k, x, a);
  cublasDcopy(blas, n, state, 1, r, 1);
  cublasDcopy(blas, n, r, 1, p, 1);
  cudaMemset(state, 0, n * sizeof(double));
  cublasDdot(blas, n, r, 1, r, 1, &squared);
  for (int iteration = 0; iteration < 4; iteration++) {
    double curvature;
    cublasDgemv(blas, CUBLAS_OP_N, n, n, &one, a, n, p, 1, &zero, q, 1);
    cublasDdot(blas, n, p, 1, q, 1, &curvature);
    const double alpha = squared / curvature, minus = -alpha;
    cublasDaxpy(blas, n, &alpha, p, 1, state, 1);
    cublasDaxpy(blas, n, &minus, q, 1, r, 1);
    cublasDnrm2(blas, n, r, 1, &norm);
    const double beta = norm * norm / squared;
    cublasDscal(blas, n, &beta, p, 1);
    cublasDaxpy(blas, n, &one, r, 1, p, 1);
    squared = norm * norm;
  }
  cudaFree(a), cudaFree(r), cudaFree(p), cudaFree(q);
  return norm;
}

PROGRAM(products_in_every_orientation) {
  double *a = device_array<double>(20), *b = device_array<double>(20), *c = device_array<double>(20), *scalar = device_array<double>(1);
  for (double* each : {a, b, c}) ramp<<<1, 4>>>(20, -k, each);
  cublasDaxpy(blas, n, &k, x, -1, a, 3);
  cublasDcopy(blas, n, state, 1, b, -2);
  const double beta = k * k, half = 0.5;
  for (int i = 0; i < 4; i++)
    cublasDgemm(blas, cublasOperation_t(i % 2), cublasOperation_t(i / 2), 2, 3, 4, i < 2 ? &k : &half, a, 4, b, 5, &beta, c, 3);
  cublasDgemv(blas, CUBLAS_OP_T, 2, 3, &k, c, 3, x, -2, &beta, state, 2);
  cublasSetPointerMode(blas, CUBLAS_POINTER_MODE_DEVICE);
  cublasDdot(blas, 3, c, 2, x, 1, scalar);
  cublasDscal(blas, 3, scalar, state + 1, 2);
  cublasSetPointerMode(blas, CUBLAS_POINTER_MODE_HOST);
  double two[2];
  cublasGetVector(2, sizeof(double), c, 3, two, 1);
  cudaFree(a), cudaFree(b), cudaFree(c), cudaFree(scalar);
  return two[0] * two[1];
}

__global__ void damp_modes(int count, int row, double k, cufftDoubleComplex* modes) {
  EACH(i, count) {
    const double factor = exp(-0.1 * k * (i % row) * (i % row)) / 6;
    modes[i] = make_cuDoubleComplex(factor * modes[i].x, factor * modes[i].y);
  }
}

PROGRAM(a_spectral_solver) {
  cufftDoubleComplex* modes = device_array<cufftDoubleComplex>(n);
  for (int shape = 0; shape < 3; shape++) {
    cufftHandle forward, inverse;
    const int rows = shape + 1, row = n / rows / 2 + 1;
    if (shape < 2) cufftPlan2d(&forward, rows, n / rows, CUFFT_D2Z), cufftPlan2d(&inverse, rows, n / rows, CUFFT_Z2D);
    else cufftPlan1d(&forward, n / rows, CUFFT_D2Z, rows), cufftPlan1d(&inverse, n / rows, CUFFT_Z2D, rows);
    for (int step = 0; step < 3; step++) {
      cufftExecD2Z(forward, state, modes);
      damp_modes<<<1, 4>>>(rows * row, row, k, modes);
      cufftExecZ2D(inverse, modes, state);
      mix<<<1, 4>>>(n, state, x, state);
      bend<<<1, 4>>>(n, 0.5, state);
    }
    cufftDestroy(forward), cufftDestroy(inverse);
  }
  cudaFree(modes);
  return 0;
}

PROGRAM(complex_transforms) {
  cufftHandle plan;
  cufftDoubleComplex* modes = device_array<cufftDoubleComplex>(n / 2);
  cufftPlan1d(&plan, n / 2, CUFFT_Z2Z, 1);
  cufftExecZ2Z(plan, (cufftDoubleComplex*)x, modes, CUFFT_FORWARD);
  damp_modes<<<1, 4>>>(n / 2, n, k, modes);
  add_to<<<1, 4>>>(n, 1, (double*)modes, state);
  cufftExecZ2Z(plan, (cufftDoubleComplex*)state, (cufftDoubleComplex*)state, CUFFT_INVERSE);
  cufftDestroy(plan);
  cudaFree(modes);
  return energy(n, state);
}

PROGRAM(sparse_products) {
  const int pattern[] = {0, 2, 3, 3, 4, 5, 6, /* columns */ 0, 4, 1, 2, 0, 5};
  int* indices = device_array<int>(13);
  double *values = device_array<double>(n), *other = device_array<double>(n);
  cudaMemcpy(indices, pattern, sizeof pattern, cudaMemcpyHostToDevice);
  blur<<<1, 4>>>(n, x, values);
  cusparseHandle_t handle;
  cusparseSpMatDescr_t a;
  cusparseDnVecDescr_t u, v;
  cusparseCreate(&handle);
  cusparseCreateCsr(&a, n, n, n, indices, indices + 7, values, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, CUDA_R_64F);
  cusparseCreateDnVec(&u, n, (void*)state, CUDA_R_64F);
  cusparseCreateDnVec(&v, n, other, CUDA_R_64F);
  const double zero = 0, beta = 1 - k * k;
  size_t bytes;
  cusparseSpMV_bufferSize(handle, CUSPARSE_OPERATION_TRANSPOSE, &k, a, u, &zero, v, CUDA_R_64F, CUSPARSE_SPMV_ALG_DEFAULT, &bytes);
  char* room = device_array<char>(bytes + 4096);
  for (int step = 0; step < 3; step++) {
    cusparseSpMV(handle, CUSPARSE_OPERATION_NON_TRANSPOSE, &k, a, u, &zero, v, CUDA_R_64F, CUSPARSE_SPMV_ALG_DEFAULT, room);
    bend<<<1, 4>>>(n, 0.5, other);
    cusparseSpMV(handle, CUSPARSE_OPERATION_TRANSPOSE, &k, a, v, &beta, u, CUDA_R_64F, CUSPARSE_SPMV_ALG_DEFAULT, room);
  }
  cusparseDestroySpMat(a), cusparseDestroyDnVec(u), cusparseDestroyDnVec(v), cusparseDestroy(handle);
  cudaFree(indices), cudaFree(values), cudaFree(other), cudaFree(room);
  return 0;
}

static const cublasStatus_t is_created = cublasCreate(&blas);
