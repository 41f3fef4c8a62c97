// Runs the pullbacks of huge-kernels.cu on at least argv[1] elements. The answers are worked out by hand, and are
// compared on the device, since the arrays would not fit a host.
namespace huge {
using Size = unsigned long long;
using kerngrad::harness::allocate;
using kerngrad::harness::copy;
using kerngrad::harness::release;

struct Counts { Size compared, wrong; };

__device__ double at(const __half* array, Size i) { return __half2float(array[i]); }
__device__ Size first_index() { return (Size)blockIdx.x * blockDim.x + threadIdx.x; }
__device__ Size index_step() { return (Size)gridDim.x * blockDim.x; }

// A few roundings to 16 bits, of numbers that are usually of this size.
__device__ void compare(Counts& own, double found, double expected, double size) {
  own.compared++;
  own.wrong += !(fabs(found - expected) <= 3e-3 * (fabs(expected) + size));
}
__device__ void add(Counts* total, const Counts& own) {
  atomicAdd(&total->compared, own.compared), atomicAdd(&total->wrong, own.wrong);
}

// Every bit of the index counts, so an index that wraps reads another number. A salt of 0 gives NaNs.
__global__ void fill(__half* array, Size length, Size salt) {
  for (Size i = first_index(); i < length; i += index_step()) {
    Size hash = (i + (salt << 40)) * 0x9e3779b97f4a7c15ull;
    hash = (hash ^ hash >> 32) * 0xbf58476d1ce4e5b9ull;
    array[i] = __float2half(salt ? float(hash >> 52) / 2048 - 1 : nanf(""));
  }
}

__global__ void compare_silu(Size n, __half* x, __half* y, __half* seed, __half* x_grad, Counts* total) {
  Counts own = {};
  for (Size i = first_index(); i < n; i += index_step()) {
    double v = at(x, i), gate = 1 / (1 + exp(-v));
    compare(own, at(y, i), v * gate, 0.1);
    compare(own, at(x_grad, i), at(seed, i) * gate * (1 + v * (1 - gate)), 0.1);
  }
  add(total, own);
}

__global__ void compare_rows(Size rows, int columns, __half* x, __half* w, __half* y, __half* seed, __half* x_grad,
                             double* scales, Counts* total) {
  Counts own = {};
  for (Size row = first_index(); row < rows; row += index_step()) {
    Size start = row * columns;
    double squares = 0, along = 0;
    for (int c = 0; c < columns; c++)
      squares += at(x, start + c) * at(x, start + c), along += at(seed, start + c) * at(w, c) * at(x, start + c);
    double scale = scales[row] = 1 / sqrt(squares / columns + 1e-5);
    for (int c = 0; c < columns; c++) {
      double v = at(x, start + c);
      compare(own, at(y, start + c), v * scale * at(w, c), 0.1);
      compare(own, at(x_grad, start + c), scale * (at(seed, start + c) * at(w, c) - v * along * scale * scale / columns), 0.1);
    }
  }
  add(total, own);
}

__global__ void compare_weights(Size rows, int columns, __half* x, __half* seed, __half* w_grad, double* scales, Counts* total) {
  Counts own = {};
  for (Size c = first_index(); c < columns; c += index_step()) {
    double sum = 0;
    for (Size row = 0; row < rows; row++) sum += at(seed, row * columns + c) * at(x, row * columns + c) * scales[row];
    compare(own, at(w_grad, c), sum, 0.3 * sqrt(double(rows)));
  }
  add(total, own);
}

void must(cudaError_t status) { kerngrad::harness::result_of(status); }

template <class... P, class... A> void over(Size count, void (*kernel)(P...), A... arguments) {
  unsigned blocks = count / 64 < 8192 ? count / 64 + 1 : 8192;
  must(kerngrad::launch(kernel, dim3(blocks), dim3(64), 0, nullptr, P(arguments)...));
}

__half* array(Size length, Size salt) {
  __half* values = (__half*)allocate(length * sizeof(__half));
  return over(length, fill, values, length, salt), values;
}

Counts* new_counts() {
  Counts zero = {};
  char* counts = allocate(sizeof zero);
  return copy(counts, &zero, sizeof zero), (Counts*)counts;
}

void report(const char* name, bool is_raised, const Counts* on_device, Size expected) {
  Counts counts;
  copy(&counts, on_device, sizeof counts);
  printf("%s, %s: %llu of %llu wrong, %llu not compared\n", name, is_raised ? "raised" : "per-thread", counts.wrong,
         counts.compared, expected - counts.compared);
}

void release_all(std::initializer_list<void*> buffers) {
  for (void* buffer : buffers) release((char*)buffer);
}

void run_silu(Size n) {
  dim3 grid((n + 255) / 256), block(256);
  __half *x = array(n, 1), *seed = array(n, 2), *y = array(n, 0), *x_grad = array(n, 0);
  Size saved_bytes = silu_saved_bytes(grid, block, 0, n, x, n, y, n);
  Size workspace_bytes = silu_workspace_bytes(grid, block, 0, n, x, n, y, n, seed, x_grad);
  char *saved = allocate(saved_bytes), *workspace = allocate(workspace_bytes);
  must(silu_forward(grid, block, 0, nullptr, saved, saved_bytes, n, x, n, y, n));
  must(silu_backward(grid, block, 0, nullptr, saved, saved_bytes, workspace, workspace_bytes, n, x, n, y, n, seed, x_grad));
  Counts* counts = new_counts();
  over(n, compare_silu, n, x, y, seed, x_grad, counts);
  report("silu", silu_is_raised(grid, block, 0, n, x, n, y, n, seed, x_grad), counts, 2 * n);
  release_all({x, seed, y, x_grad, saved, workspace, counts});
}

void run_rmsnorm(Size rows, int columns) {
  Size n = rows * columns;
  dim3 grid(rows), block(32);
  __half *x = array(n, 1), *seed = array(n, 2), *w = array(columns, 3);
  __half *y = array(n, 0), *x_grad = array(n, 0), *w_grad = array(columns, 0);
#define ARGUMENTS columns, x, n, w, columns, y, n
  Size saved_bytes = rmsnorm_saved_bytes(grid, block, 0, ARGUMENTS);
  Size workspace_bytes = rmsnorm_workspace_bytes(grid, block, 0, ARGUMENTS, seed, x_grad, w_grad);
  char *saved = allocate(saved_bytes), *workspace = allocate(workspace_bytes);
  must(rmsnorm_forward(grid, block, 0, nullptr, saved, saved_bytes, ARGUMENTS));
  must(rmsnorm_backward(grid, block, 0, nullptr, saved, saved_bytes, workspace, workspace_bytes, ARGUMENTS, seed, x_grad, w_grad));
  double* scales = (double*)allocate(rows * sizeof(double));
  Counts* counts = new_counts();
  over(rows, compare_rows, rows, columns, x, w, y, seed, x_grad, scales, counts);
  over(columns, compare_weights, rows, columns, x, seed, w_grad, scales, counts);
  report("rmsnorm", rmsnorm_is_raised(grid, block, 0, ARGUMENTS, seed, x_grad, w_grad), counts, 2 * n + columns);
  release_all({x, seed, w, y, x_grad, w_grad, saved, workspace, scales, counts});
}
}  // namespace huge

int main(int, char** words) {
  huge::Size elements = strtoull(words[1], nullptr, 10);
  huge::run_silu(elements | 1);
  huge::run_rmsnorm(elements / 1032 + 1, 1032);
}
