// PyTorch's description of a strided tensor. Only the host makes one.
namespace at { namespace cuda { namespace detail {
template <class T, class Index> struct TensorInfo {
  TensorInfo();
  bool isContiguous() const { return dims == 1 && strides[0] == 1; }
  T* data;
  Index sizes[25], strides[25];
  int dims;
};

template <class T, class Index, int Dims> struct IndexToOffset {
  static Index get(Index rest, const TensorInfo<T, Index>& info) {
    Index offset = 0;
    for (int axis = (Dims < 0 ? info.dims : Dims) - 1; axis > 0; axis--) {
      offset += rest % info.sizes[axis] * info.strides[axis];
      rest /= info.sizes[axis];
    }
    return offset + rest * info.strides[0];
  }
};
}}}
