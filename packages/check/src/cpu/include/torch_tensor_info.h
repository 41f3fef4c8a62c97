#pragma once
namespace at::cuda::detail {
template <class T, class Index> struct TensorInfo {
  TensorInfo() : data(nullptr), dims(0) {}
  __device__ bool isContiguous() const { return dims == 1 && strides[0] == 1; }
  T* data;
  Index sizes[25], strides[25];
  int dims;
};

template <class T, class Index, int Dims> struct IndexToOffset {
  __device__ static Index get(Index linear, const TensorInfo<T, Index>& info) {
    Index offset = 0, inner = 1;
    for (int axis = Dims == -1 ? info.dims : Dims; axis--; inner *= info.sizes[axis])
      offset += info.strides[axis] * (axis ? linear / inner % info.sizes[axis] : linear / inner);
    return offset;
  }
};
}  // namespace at::cuda::detail
