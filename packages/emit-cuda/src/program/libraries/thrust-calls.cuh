// Host code that stands for Thrust's algorithms. It is read before the source, and an output has only its recording copies.
namespace algorithms {
template <class S>
S* thrust_start_sum() {
  S* sum;
  cudaMalloc(&sum, sizeof(S));
  cudaMemset(sum, 0, sizeof(S));
  return sum;
}

template <class S>
S thrust_finish_sum(S* sum) {
  S total;
  cudaMemcpy(&total, sum, sizeof(S), cudaMemcpyDeviceToHost);
  cudaFree(sum);
  return total;
}

template <class A, class S>
S thrust_reduce(const A* first, const A* last, S start) {
  const int count = thrust_count(last - first);
  S* sum = thrust_start_sum<S>();
  thrust_sum<<<thrust_summers(count), thrust_threads(count)>>>(count, first, sum);
  return start + thrust_finish_sum(sum);
}

template <class A>
A thrust_reduce(const A* first, const A* last) {
  const int count = thrust_count(last - first);
  A* sum = thrust_start_sum<A>();
  thrust_sum<<<thrust_summers(count), thrust_threads(count)>>>(count, first, sum);
  return thrust_finish_sum(sum);
}

template <class A, class B, class S>
S thrust_inner_product(const A* first, const A* last, const B* other, S start) {
  const int count = thrust_count(last - first);
  S* sum = thrust_start_sum<S>();
  thrust_dot<<<thrust_summers(count), thrust_threads(count)>>>(count, first, other, sum);
  return start + thrust_finish_sum(sum);
}

template <class A, class F, class S>
S thrust_transform_reduce(const A* first, const A* last, F function, S start) {
  const int count = thrust_count(last - first);
  S* sum = thrust_start_sum<S>();
  thrust_sum_of<<<thrust_summers(count), thrust_threads(count)>>>(count, first, function, sum);
  return start + thrust_finish_sum(sum);
}

template <class A, class R, class F>
void thrust_transform(const A* first, const A* last, R* result, F function) {
  const int count = thrust_count(last - first);
  thrust_map<<<thrust_blocks(count), thrust_threads(count)>>>(count, first, result, function);
}

template <class A, class B, class R, class F>
void thrust_transform(const A* first, const A* last, const B* other, R* result, F function) {
  const int count = thrust_count(last - first);
  thrust_zip<<<thrust_blocks(count), thrust_threads(count)>>>(count, first, other, result, function);
}

template <class R, class V>
void thrust_fill(R* first, R* last, V value) {
  const int count = thrust_count(last - first);
  thrust_set<R, V><<<thrust_blocks(count), thrust_threads(count)>>>(count, first, value);
}
}  // namespace algorithms
