// Every kind of argument that a host function can have, for `kerngrad check`.
#include "kernels.cu"

__constant__ double gains[2] = {0.9, 1.1};
double* g_forcing;
double g_drag = 0.3;

__global__ void amplify(int n, double* u) { EACH(i, n) u[i] = sin(u[i] * gains[i % 2]); }

class Model {
 public:
  explicit Model(int n) : n(n), u(device_array<double>(n)), next(device_array<double>(n)), field(device_array<double>(n)) {
    ramp<<<1, 4>>>(n, 0.2, u);
    ramp<<<1, 4>>>(n, 0.4, field);
  }
  ~Model() { cudaFree(u), cudaFree(next), cudaFree(field); }

  void step() {
    mix<<<1, 4>>>(n, u, field, next);
    bend<<<1, 4>>>(n, rate, next);
    std::swap(u, next);
    rate *= 0.9;
    history.push_back(energy(n, u));
  }
  double run(int steps) {
    for (int i = 0; i < steps; i++) step();
    return history.back() + history.front();
  }
  double* state() { return u; }

 private:
  int n;
  double *u, *next, *field;
  double rate = 0.7;
  std::vector<double> history;
};

template <class T>
T everything(Model& model, int n, T scale, const T* on_host, const std::vector<T>& table, T& counter, T* on_device, T* answers, int steps = 3) {
  cudaMemcpy(on_device + 1, on_host + 2, 2 * sizeof(T), cudaMemcpyHostToDevice);
  add_to<<<1, 4>>>(n, scale * table[1], on_device, model.state());
  add_to<<<1, 4>>>(n, g_drag * on_host[0], g_forcing, model.state());
  amplify<<<1, 4>>>(n, model.state());
  const T result = model.run(steps);
  blur<<<1, 4>>>(n, model.state(), on_device);
  counter = counter * result;
  answers[1] = answers[0] * sqrt(result);
  return result;
}
