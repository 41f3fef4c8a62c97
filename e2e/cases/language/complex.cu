#include <cuComplex.h>
#include <thrust/complex.h>
#include <thrust/functional.h>
#include <thrust/tuple.h>

#include "../thread.cuh"

__global__ void cu_complex(int n, const cuDoubleComplex* x, cuDoubleComplex* y) {
  THREAD(i);
  cuDoubleComplex shifted = cuCadd(x[0], make_cuDoubleComplex(3, cuCabs(x[i])));
  y[i] = cuCfma(cuConj(x[i]), cuCdiv(x[i], shifted), cuCsub(shifted, cuCmul(x[i], x[1])));
}

// case { args: { x: '[n] 0.2..1' } }
__global__ void thrust_complex(int n, const thrust::complex<double>* x, thrust::complex<double>* y) {
  THREAD(i);
  thrust::complex<double> z = exp(x[i] * thrust::complex<double>(0, 2)) / (1.5 + conj(x[0]));
  z *= sqrt(x[i]) - log(x[1]) * 0.5;
  z += sin(x[i]) * cos(-x[0]);
  auto parts = thrust::make_tuple(norm(z), arg(x[i]));
  y[i] = z * thrust::multiplies<double>()(thrust::get<0>(parts), thrust::get<1>(parts));
}
