// Calls whose targets are chosen as the kernel runs, and the rarer declarations.
#include <ATen/cuda/PhiloxUtils.cuh>
#include <cuda_fp16.h>
#include <cuda_fp8.h>
#include <curand_kernel.h>
#include <utility>

// defaults { grid: 1, block: 4, args: { x: '[4] i+1', y: '[4]' } }

__device__ double square(double v) { return v * v; }
__device__ double negative(double v) { return -v; }
template <int N> __device__ double times(double v) { return N * v; }
__device__ double called_directly(double v) { return 2 * v; }

struct Step {
  double (*apply)(double);
};

// case { gradient: { x: '2+3+2,-1+3+4,6-1+6,-1-1+8' } }
__global__ void function_pointers(const double* x, double* y) {
  const int t = threadIdx.x;
  double (*chosen)(double) = t % 2 ? negative : square;
  Step steps[3] = {{times<3>}, {&negative}, {nullptr}};
  auto named = square;
  y[t] = (*chosen)(x[t]) + steps[t / 2].apply(x[t]) + (steps[2].apply ? 0 : named(x[t])) + called_directly(0);
}

struct Shape {
  double size;
  __device__ Shape(double size) : size(size) {}
  __device__ virtual double area(double scale = 1) const = 0;
  __device__ virtual double edge() const { return size; }
  __device__ double both() const { return area() + edge(); }
};
struct Square : Shape {
  __device__ Square(double size) : Shape(size) {}
  __device__ double area(double scale) const override { return scale * size * size; }
};
struct Tall : Square {
  double height;
  __device__ Tall(double size, double height) : Square(size), height(height) {}
  __device__ double area(double scale) const override { return Square::area(scale) * height; }
  __device__ double edge() const override { return 5 * height; }
};
__device__ double measure(const Shape& shape) { return shape.both(); }
__device__ double sliced(Square copy) { return copy.edge(); }

// case { gradient: { x: '3+1,12+5+1,7+1,48+5+1' } }
__global__ void virtual_calls(const double* x, double* y) {
  const int t = threadIdx.x;
  Square flat(x[t]);
  Tall tall(x[t], x[t]);
  const Shape* shape = t % 2 ? &tall : &flat;
  y[t] = measure(*shape) + sliced(tall);
}

// case { refused: 'whose class is not known' }
__global__ void given_an_object(const Shape* shape, double* y) { *y = shape->edge(); }

__device__ double power(double v, int n) { return n == 0 ? 1 : n % 2 ? v * power(v, n - 1) : square(power(v, n / 2)); }

// case { with: { recursionDepth: 6 }, gradient: { x: '4,80,1458,28672' } }
// case { name: 'too deep', with: { recursionDepth: 3 }, fails: "'power' calls itself more than 3 deep" }
__global__ void recursion(const double* x, double* y) { y[threadIdx.x] = power(x[threadIdx.x], threadIdx.x + 4); }

__device__ double bisect(double a, double low, double high, int depth) {
  const double middle = 0.5 * (low + high);
  if (depth == 0) return middle;
  if (middle * middle > a) return bisect(a, low, middle, depth - 1);
  return bisect(a, middle, high, depth - 1);
}

// case { with: { recursionDepth: 41 }, refused: 'narrows a bracket by calling itself' }
__global__ void recursive_bisection(const double* x, double* y) { *y = bisect(*x, 0, 5, 40); }

struct Flags {
  unsigned kind : 3, count : 27;
  int shift : 4;
  float weight;
};

// case { args: { x: '[4] i+1', y: '[4]' }, gradient: { x: '(-1-10)*2,(0-10)*2,(1-10)*2,(-6-10)*2' } }
__global__ void bit_fields(const double* x, double* y) {
  static_assert(sizeof(Flags) == 12);
  Flags flags = {5, 1, 7, 2};
  flags.kind += threadIdx.x;
  flags.shift += 2;
  y[threadIdx.x] = x[threadIdx.x] * flags.weight * (flags.kind - 6 + flags.shift - 3 * flags.count);
}

template <class T, class U> struct Scaled {
  T value;
  U factor;
  __device__ Scaled(const T& value, U factor) : value(value), factor(factor) {}
};
template <class T> struct Wide {
  T value;
};
Wide(int) -> Wide<double>;

// case { gradient: { x: '3+0.5' } }
__global__ void deduced_classes(const double* x, double* y) {
  const Scaled scaled(x[threadIdx.x], 7);
  const std::pair both{Scaled{scaled}.factor / 2, Wide{1}.value / 2};
  y[threadIdx.x] = scaled.value * (both.first + both.second);
}

// case { args: { x: '[16]' }, sharedBytes: 128 }
__global__ void pointers_to_arrays(const double* x, double* y) {
  extern __shared__ double raw[];
  double (*tile)[4] = reinterpret_cast<double (*)[4]>(raw);
  double (&row)[4] = tile[threadIdx.x];
  row[0] = x[threadIdx.x];
  __syncthreads();
  y[threadIdx.x] = tile[3 - threadIdx.x][0] * x[threadIdx.x];
}

// case { args: { x: '[4] i+1', y: '[4]', w: '56,66,184,126' }, gradient: { x: '1+3+6,2.5+3+6,-1+3+6,448+3+6' } }
__global__ void eight_bits(const __nv_fp8_e4m3* w, const float* x, float* y) {
  y[threadIdx.x] = x[threadIdx.x] * (float(w[threadIdx.x]) + float(__nv_fp8_e5m2(3.2f)) + __dp4a(0x01ff0203, 0x02010101, 0));
}

// case { refused: 'passes through .*fp8' }
__global__ void active_eight_bits(const float* x, float* y) { *y = float(__nv_fp8_e4m3(*x)); }

// case { args: { x: '[4] i+1', y: '[4]', state: 5, 'state.captured_': 0 } }
__global__ void dropout(at::PhiloxCudaState state, const double* x, double* y) {
  const auto [seed, offset] = at::cuda::philox::unpack(state);
  curandStatePhilox4_32_10_t generator;
  curand_init(seed, threadIdx.x, offset, &generator);
  y[threadIdx.x] = x[threadIdx.x] * curand_uniform(&generator);
}

// case { gradient: { x: '5+5,1+5,5+1,1+1' } }
__global__ void chosen_objects(const double* x, double* y) {
  const int t = threadIdx.x;
  Square flat(x[t]);
  Tall tall(0, x[t]);
  const Square &first = tall, &second = flat;
  y[t] = (t % 2 ? flat : tall).edge() + (t < 2 ? first : second).edge();
}

enum Corner { NORTH, EAST, SOUTH, WEST };
struct Heading {
  Corner corner : 2;
};

// case { gradient: { x: 'i' } }
__global__ void enum_fields(const double* x, double* y) {
  const Heading heading = {Corner(threadIdx.x)};
  y[threadIdx.x] = x[threadIdx.x] * heading.corner;
}

__device__ double if_given(double v, double (*step)(double)) { return step ? step(v) : v; }

// case { refused: 'Store it in a pointer' }
__global__ void tested_by_name(const double* x, double* y) { *y = if_given(*x, square); }

// case { gradient: { x: '1,4,1,8' } }
__global__ void tested_as_a_pointer(const double* x, double* y) {
  double (*step)(double) = threadIdx.x % 2 ? square : nullptr;
  y[threadIdx.x] = if_given(x[threadIdx.x], step);
}

__device__ double (*steps_by_kind[2])(double) = {square, negative};
__constant__ Step fixed_step = {negative};

// case { gradient: { x: '2-1,-1-1,6-1,-1-1' } }
__global__ void global_table(const double* x, double* y) {
  y[threadIdx.x] = steps_by_kind[threadIdx.x % 2](x[threadIdx.x]) + fixed_step.apply(x[threadIdx.x]);
}
