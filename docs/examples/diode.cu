#include <lambert.cuh>

// The current through a diode in series with a resistor.
__global__ void diode(int n, double resistance, const double* voltage, double* current) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) current[i] = lambert_w(resistance * exp(voltage[i])) / resistance;
}
