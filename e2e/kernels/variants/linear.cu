constexpr int kTile = 32;

// y = x * transpose(w). Beside matmul: double, three sizes, a transposed operand, and flat, padded tiles.
__global__ void linear(int rows, int inputs, int outputs, const double* x, const double* w, double* y) {
  __shared__ double xs[kTile * (kTile + 1)], ws[kTile * (kTile + 1)];
  int i = threadIdx.y, j = threadIdx.x;
  int first_row = blockIdx.x * kTile, first_output = blockIdx.y * kTile;
  double sum = 0.0;
  for (int t = 0; t < (inputs + kTile - 1) / kTile; t++) {
    int input = t * kTile + j;
    xs[i * (kTile + 1) + j] = first_row + i < rows && input < inputs ? x[(first_row + i) * inputs + input] : 0.0;
    ws[i * (kTile + 1) + j] =
        first_output + i < outputs && input < inputs ? w[(first_output + i) * inputs + input] : 0.0;
    __syncthreads();
    for (int k = 0; k < kTile; k++) sum += xs[i * (kTile + 1) + k] * ws[j * (kTile + 1) + k];
    __syncthreads();
  }
  if (first_row + i < rows && first_output + j < outputs) y[(first_row + i) * outputs + first_output + j] = sum;
}
