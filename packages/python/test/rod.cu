#include <diffuse.cuh>
#include <stdexcept>
#include <vector>

void defined_elsewhere();

// It takes a number, a vector and two arrays on the device, and updates one of those.
double simulate(int n, size_t steps, double rate, const std::vector<double>& weights, const double* conductivity, double* u) {
  if (steps == 0) throw std::invalid_argument("no steps");
  double* next;
  cudaMalloc(&next, n * sizeof(double));
  double heat = 0;
  for (size_t i = 0; i < steps; i++) {
    step(n, rate, conductivity, u, next);
    cudaMemcpy(u, next, n * sizeof(double), cudaMemcpyDeviceToDevice);
    double end;
    cudaMemcpy(&end, u, sizeof end, cudaMemcpyDeviceToHost);
    heat += weights[i] * end * end;
  }
  cudaFree(next);
  return heat;
}

int main() { defined_elsewhere(); }
