// What a small call is measured against. It includes few of PyTorch's headers, so that it builds quickly.
#include <ATen/ops/empty_like.h>
#include <c10/cuda/CUDAStream.h>
#include <torch/csrc/utils/pybind.h>

void launch_forward(int n, float k, const float* x, float* y, cudaStream_t stream);
void launch_backward(int n, float k, const float* x, const float* seed, float* gradient, cudaStream_t stream);

PYBIND11_MODULE(TORCH_EXTENSION_NAME, module) {
  module.def("forward", [](double k, const at::Tensor& x) {
    const at::Tensor input = x.contiguous(), y = at::empty_like(input);
    launch_forward(x.numel(), k, input.data_ptr<float>(), y.data_ptr<float>(), c10::cuda::getCurrentCUDAStream());
    return y;
  });
  module.def("backward", [](double k, const at::Tensor& x, const at::Tensor& given) {
    const at::Tensor input = x.contiguous(), seed = given.contiguous(), gradient = at::empty_like(input);
    launch_backward(x.numel(), k, input.data_ptr<float>(), seed.data_ptr<float>(), gradient.data_ptr<float>(),
                    c10::cuda::getCurrentCUDAStream());
    return gradient;
  });
}
