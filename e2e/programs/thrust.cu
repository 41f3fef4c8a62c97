// Thrust's device vector and algorithms.
#include <thrust/device_vector.h>
#include <thrust/execution_policy.h>
#include <thrust/functional.h>
#include <thrust/inner_product.h>
#include <thrust/transform_reduce.h>

#include "kernels.cu"

struct Squash {
  double width;
  __host__ __device__ double operator()(double value) const { return tanh(value / width); }
};

struct Fields {
  thrust::device_vector<double> u, next;
  Fields(int n, double start) : u(n, start), next(n) {}
};

double advance_fields(Fields& fields, const thrust::device_vector<double>& forcing) {
  thrust::device_vector<double> product(forcing.size());
  thrust::transform(fields.u.begin(), fields.u.end(), forcing.begin(), product.begin(), thrust::multiplies<double>());
  blur<<<1, 4>>>(product.size(), thrust::raw_pointer_cast(product.data()), thrust::raw_pointer_cast(&fields.next[0]));
  fields.u.swap(fields.next);
  return thrust::transform_reduce(product.begin() + 1, product.end(), Squash{2}, 0.0, thrust::plus<double>());
}

PROGRAM(device_vectors_and_algorithms) {
  Fields fields(n, k);
  thrust::device_vector<double> forcing(std::vector<double>(n, 1.0));
  thrust::copy(thrust::device, x, x + n - 1, forcing.begin());
  double total = 0;
  for (int step = 0; step < 12; step++) total += advance_fields(fields, forcing);
  thrust::device_vector<double> copy = fields.u;
  thrust::fill(copy.begin(), copy.begin() + 2, k * k);
  thrust::device_ptr<double> out = thrust::device_pointer_cast(state);
  thrust::transform(out, out + n, out, Squash{3});
  std::vector<double> on_host(n);
  thrust::copy(copy.begin(), copy.end(), on_host.begin());
  return thrust::inner_product(copy.begin(), copy.end(), out, total) * thrust::reduce(copy.begin(), copy.end()) + on_host[1] * on_host[3];
}
