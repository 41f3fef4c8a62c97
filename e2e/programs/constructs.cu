// What the host code of real solvers does, one kind in each program.
#include <array>
#include <cstring>
#include <iostream>
#include <limits>
#include <memory>
#include <sstream>
#include <stdexcept>

#include "kernels.cu"

PROGRAM(swap_through_a_temporary) {
  double *u = device_array<double>(n), *next = device_array<double>(n);
  cudaMemcpy(u, x, n * sizeof *u, cudaMemcpyDeviceToDevice);
  for (int step = 0; step < 41; step++) {
    blur<<<1, 4>>>(n, u, next);
    add_to<<<1, 4>>>(n, 0.5 * k, x, next);
    double* old = u;
    u = next, next = old;
  }
  const double result = energy(n, u);
  cudaFree(u), cudaFree(next);
  return result;
}

template <class T> static void exchange_pointers(T*& a, T*& b) { std::swap(a, b); }

PROGRAM(swap_by_index_and_by_helper) {
  double* fields[2] = {device_array<double>(n), device_array<double>(n)};
  blur<<<1, 4>>>(n, x, fields[0]);
  for (int step = 0; step < 5; step++) blur<<<1, 4>>>(n, fields[step % 2], fields[1 - step % 2]);
  exchange_pointers(fields[0], fields[1]);
  add_to<<<1, 4>>>(n, k, fields[0], state);
  for (double* field : fields) cudaFree(field);
  return 0;
}

PROGRAM(offsets_and_partial_copies) {
  double* history = device_array<double>(4 * n);
  cudaMemset(history, 0, 4 * n * sizeof(double));
  cudaMemcpy(history + 1, x, (n - 1) * sizeof(double), cudaMemcpyDefault);
  for (int t = 0; t < 3; t++) blur<<<1, 4>>>(n, history + t * n, &history[(t + 1) * n]);
  cudaMemset(state + 2, 0, 2 * sizeof(double));
  cudaMemcpy(state, history + 3 * n, sizeof(double), cudaMemcpyDeviceToDevice);
  const double result = k * energy(2 * n, history + 2 * n);
  cudaFree(history);
  return result;
}

PROGRAM(a_scalar_goes_round) {
  double time = 0, dt = 0.1, passive = 3;
  int steps = 0;
  while (time < 1.1) {
    dt = fmin(0.4, 1 / std::sqrt(1 + energy(n, state))) * std::max(k, 0.1);
    add_to<<<1, 4>>>(n, dt, x, state);
    bend<<<1, 4>>>(n, passive > 2 ? pow(dt, 0.5) : 0, state);
    time += dt, steps++;
  }
  const int whole = ceil(time);
  return time / steps + whole + (float)passive;
}

PROGRAM(host_arrays) {
  std::vector<double> partial(n);
  cudaMemcpy((void*)partial.data(), x, n * sizeof(double), cudaMemcpyDeviceToHost);
  double* raw = (double*)malloc(n * sizeof(double));
  double* fresh = new double[n];
  double few[2][2] = {{k, 1}, {2, 3}};
  auto largest = 0.0;
  for (int i = 0; i < n; i++) raw[i] = exp(partial[i] * k), largest = std::max(largest, raw[i]);
  memcpy(fresh, raw, n * sizeof(double));
  memset(raw, 0, sizeof(double));
  fresh[1] = raw[0] + raw[2] * largest;
  cudaMemcpy(state, fresh, (n - 2) * sizeof(double), cudaMemcpyHostToDevice);
  cudaMemcpy(state + n - 2, few[0], sizeof few[0], cudaMemcpyHostToDevice);
  for (double& each : partial) each *= each;
  for (std::vector<double>::iterator each = partial.begin(); each != partial.end(); ++each) *each += k;
  free(raw);
  delete[] fresh;
  return std::accumulate(partial.begin(), partial.end(), 0.0) * few[0][0];
}

__constant__ double weights[3];
__constant__ int shift;
__device__ double tally;

__global__ void weigh(int n, double* u) { EACH(i, n) u[i] = sin(u[i] * weights[(i + shift) % 3]); }
__global__ void count(int n, const double* u) { EACH(i, n) atomicAdd(&tally, u[i] * u[i]); }

PROGRAM(symbols) {
  const double zero = 0;
  double result;
  cudaMemcpyToSymbol(tally, &zero, sizeof zero);
  for (int step = 0; step < 9; step++) {
    const std::array<double, 3> values = {k, k * k, 1 + 0.1 * step};
    cudaMemcpyToSymbol(weights, values.data(), sizeof values);
    cudaMemcpyToSymbol(weights, x + 1, sizeof(double), 2 * sizeof(double), cudaMemcpyDeviceToDevice);
    cudaMemcpyToSymbol(shift, &step, sizeof step);
    weigh<<<1, 4>>>(n, state);
    count<<<1, 4>>>(n, state);
  }
  cudaMemcpyFromSymbol(&result, tally, sizeof result);
  return result;
}

template <class T>
class Buffer {
 public:
  explicit Buffer(int n) : size(n) { MUST(cudaMalloc((void**)&pointer, bytes())); }
  Buffer(const std::vector<T>& values) : Buffer(int(values.size())) {
    cudaMemcpy(pointer, values.data(), bytes(), cudaMemcpyHostToDevice);
  }
  Buffer(const Buffer& other) : Buffer(other.size) { cudaMemcpy(pointer, other.pointer, bytes(), cudaMemcpyDeviceToDevice); }
  Buffer(Buffer&& other) noexcept : pointer(other.pointer), size(other.size) { other.pointer = nullptr; }
  ~Buffer() { cudaFree(pointer); }
  operator T*() const { return pointer; }
  void swap(Buffer& other) { std::swap(pointer, other.pointer); }
  void never_called() { unknown<<<1, 1>>>(pointer); }
  std::vector<T> download() const;

 private:
  size_t bytes() const { return size * sizeof(T); }
  void (*unknown)(T*) = nullptr;
  T* pointer = nullptr;
  int size;
};

template <class U>
std::vector<U> Buffer<U>::download() const {
  std::vector<U> values(size);
  cudaMemcpy(values.data(), pointer, bytes(), cudaMemcpyDeviceToHost);
  return values;
}

__global__ void gather(int n, const int* index, const double* in, double* out) { EACH(i, n) out[i] = in[index[i]]; }

namespace flow {
struct Clock {
  double time = 0;
  int steps = 0;
};

class Solver : public Clock {
  int n;
  Buffer<double> u, next;
  Buffer<int> order;

  static std::vector<int> reversed(int n) {
    std::vector<int> order(n);
    for (int i = 0; i < n; i++) order[i] = n - 1 - i;
    return order;
  }

 public:
  Solver(int n, const double* start) : n(n), u(n), next(n), order(reversed(n)) { gather<<<1, 4>>>(n, order, start, u); }
  void step(double dt = 0.5);
  double last() const { return u.download().back() * time; }
};

void Solver::step(double dt) {
  blur<<<1, 4>>>(n, u, next);
  bend<<<1, 4>>>(n, dt, next);
  u.swap(next);
  time += dt, ++steps;
}
}  // namespace flow

PROGRAM(classes_that_own_buffers) {
  auto solver = std::make_unique<flow::Solver>(n, x);
  for (int i = 0; i < 7; i++) solver->step(k);
  flow::Solver copy = *solver;
  copy.step();
  return solver->last() + copy.last();
}

PROGRAM(a_temporary_in_each_step) {
  std::vector<Buffer<double>> kept;
  for (int step = 0; step < 30; step++) {
    Buffer<double> scratch(n);
    mix<<<1, 4>>>(n, state, x, scratch);
    blur<<<1, 4>>>(n, scratch, state);
    if (step % 10 == 0) kept.push_back(scratch);
  }
  return k * energy(n, kept[1]);
}

template <class T, int Power> __global__ void raise(int n, T k, T* u) { EACH(i, n) u[i] = sin(pow(u[i], Power) + k); }
template <class T> __global__ void narrow(int n, const double* in, T* out) { EACH(i, n) out[i] = in[i]; }

template <int Power, class T> void raise_all(int n, T k, T* u) { raise<T, Power + 1><<<1, 4>>>(n, k, u); }
template <class T> T* upload(const std::vector<T>& values) {
  T* array = device_array<T>(values.size());
  cudaMemcpy(array, &values[0], values.size() * sizeof(T), cudaMemcpyHostToDevice);
  return array;
}
template <class T> T squared(T a) { return a * a; }

PROGRAM(templates) {
  constexpr int kTwo = 2;
  double* u = upload(std::vector<double>(n, squared(k)));
  int* order = upload(std::vector<int>(n, squared(1)));
  gather<<<1, 4>>>(n, order, x, state);
  raise_all<1>(n, k, state);
  raise<double, kTwo + 1><<<1, 4>>>(n, 0.5, u);
  add_to<<<1, 4>>>(n, 2, u, state);
  narrow<<<1, 4>>>(n, state, u);
  const double result = energy(n, u);
  cudaFree(u), cudaFree(order);
  return result;
}

struct Grid {
  int n;
  double *u, *v;
  const double* source;
  void allocate() { u = device_array<double>(n), v = device_array<double>(n); }
};

__global__ void advance(Grid grid) { EACH(i, grid.n) grid.v[i] = sin(grid.u[(i + 1) % grid.n]) * grid.source[i]; }

PROGRAM(pointers_in_a_struct) {
  Grid grid = {n, nullptr, nullptr, x};
  grid.allocate();
  ramp<<<1, 4>>>(n, k, grid.u);
  for (int step = 0; step < 6; step++) {
    advance<<<1, 4>>>(grid);
    std::swap(grid.u, grid.v);
  }
  const double result = energy(n, grid.u);
  cudaFree(grid.u), cudaFree(grid.v);
  return result;
}

__global__ void rotate(int n, double* u) {
  extern __shared__ double tile[];
  const int i = threadIdx.x;
  tile[i] = u[i] * u[i];
  __syncthreads();
  u[i] = sin(tile[(i + 1) % n]);
}

PROGRAM(streams_and_shared_memory) {
  cudaStream_t streams[2];
  cudaEvent_t done;
  double* pinned;
  for (auto& stream : streams) cudaStreamCreate(&stream);
  cudaEventCreate(&done);
  cudaMallocHost((void**)&pinned, n * sizeof(double));
  rotate<<<1, n, n * sizeof(double), streams[0]>>>(n, state);
  cudaEventRecord(done, streams[0]);
  cudaStreamWaitEvent(streams[1], done, 0);
  mix<<<1, 4, 0, streams[1]>>>(n, state, x, state);
  cudaMemcpyAsync(pinned, state, n * sizeof(double), cudaMemcpyDeviceToHost, streams[1]);
  cudaStreamSynchronize(streams[1]);
  const double result = pinned[1] * pinned[2] + k;
  cudaFreeHost(pinned);
  cudaEventDestroy(done);
  for (auto& stream : streams) cudaStreamDestroy(stream);
  return result;
}

template <class Body> void repeat(int times, Body body) {
  for (int i = 0; i < times; i++) body(i);
}

PROGRAM(lambdas_and_exceptions) {
  double total = 0;
  const auto measure = [&](double weight) {
    if (weight > 100) throw std::runtime_error("too heavy");
    total += weight * energy(n, state);
  };
  try {
    repeat(4, [&](int i) {
      add_to<<<1, 4>>>(n, 0.1, x, state);
      measure(i < 3 ? k : 1000.0);
    });
  } catch (const std::exception&) {
    total /= 2;
  }
  return total;
}

double *g_front, *g_back;
double g_gain = 2;
int g_reports;

void flip() { std::swap(g_front, g_back); }

template <class... A> void log_line(A... parts) {
  std::ostringstream line;
  (line << ... << parts);
}

void report(int step, double value) {
  char line[80];
  snprintf(line, sizeof line, "%d: %g", step, value);
  log_line("step ", step, ": ", value);
  g_reports++;
}

PROGRAM(globals_and_printing) {
  g_front = device_array<double>(n), g_back = device_array<double>(n), g_gain = k;
  blur<<<1, 4>>>(n, x, g_front);
  for (int step = 0; step < 9; step++) {
    mix<<<1, 4>>>(n, g_front, x, g_back);
    flip();
    g_gain *= 0.9;
    report(step, energy(n, g_front));
  }
  const double result = g_gain * energy(n, g_front);
  cudaFree(g_front), cudaFree(g_back);
  return result;
}

__global__ void any_above(int n, const double* u, int* found) { EACH(i, n) if (u[i] > 3) *found = 1; }

PROGRAM(a_flag_ends_the_loop) {
  int *found = device_array<int>(1), is_done = 0;
  cudaMemset(found, 0, sizeof(int));
  do {
    add_to<<<1, 4>>>(n, 0.37 * k, x, state);
    any_above<<<1, 4>>>(n, state, found);
    cudaMemcpy(&is_done, found, sizeof(int), cudaMemcpyDeviceToHost);
  } while (!is_done);
  cudaFree(found);
  return energy(n, state);
}

struct Pair {
  double a, b;
};
Pair operator+(const Pair& left, const Pair& right) { return {left.a + right.a, left.b * right.b}; }

__host__ __device__ inline double soften(double value) { return value / (1 + fabs(value)); }
void split_in_two(double value, double* low, double& high) { *low = soften(value), high = atan2(value, 2.0); }

PROGRAM(math_on_the_host) {
  const double a = 0.5 * k, b = 1 + energy(n, x) / 100;
  return sqrt(a) + cbrt(a) + exp(a) + expm1(b) + log(a) + log2(b) + log10(a) + log1p(b) + sin(a) + cos(b) + tan(a) + asin(a) +
         2 * acos(a) + atan(b) + sinh(a) + cosh(b) + tanh(a) + erf(a) + fabs(-b) + std::abs(a) + floor(b) + ((b + 0x1.8p52) - 0x1.8p52) + pow(a, b) + fmax(a, b);
}

PROGRAM(structs_of_numbers) {
  Pair first{k, 2}, second;
  split_in_two(energy(n, x), &second.a, second.b);
  const auto [a, b] = first + second;
  // Differences take half of each slope at a tie.
  return hypot(a, b) - log(k) + -b + std::max(k, 0.8) + fmin(3 * k, 3 * 0.8);
}

inline int twice(int v) { return 2 * v; }
inline double twice(double v) { return 2 * v; }
template <class T> T cube(T v) { return v * v * v; }
inline double cube(double v) { return 2 * v * v * v; }
struct Factor {
  double by;
  explicit Factor(bool) : by(1) {}
  explicit Factor(double given) : by(given) {}
};
double g_factor;

PROGRAM(passive_numbers_keep_their_overloads) {
  const double half = 0.5;
  g_factor = k;
  auto doubled = g_factor * 2 + g_factor;
  const Factor first(k), second(0.7);
  const double passive = twice(-half + 1.25) * twice(n) * twice(twice(half * 0.3)) * cube(half) * second.by;
  return twice(g_factor) * doubled * cube(k) * first.by * passive * energy(n, x);
}

PROGRAM(types_are_as_written) {
  const double e = energy(n, x);
  const float narrow = 0.25f * (k > 0) + 0 * k;
  auto least = std::numeric_limits<std::remove_const_t<decltype(e)>>::max();
  if (e < least) least = e;
  int count = 10;
  count *= k + 0.05;
  return least * (n > 2 ? n > 3 ? k : count : 0) * (n > 9 ? narrow : k / 3) * (n > 2 ? 0.1 : narrow) * count;
}

struct Point3 {
  double x, y, z;
  double& operator[](int i) { return (&x)[i]; }
};
struct Triple { double a, b, c; };

PROGRAM(fields_as_arrays) {
  std::vector<Triple> triples(2);
  cudaMemcpy(&triples[0].a, x, 2 * sizeof(Triple), cudaMemcpyDeviceToHost);
  Point3 point{1, 2, 3};
  point[1] = k;
  Triple sent{1, k, k * k};
  cudaMemcpy(state, &sent.a, sizeof sent, cudaMemcpyHostToDevice);
  return triples[1].b * triples[0].c * point.y;
}

struct Handle {
  double* pointer;
  operator double*() const { return pointer; }
};

static void advance_and_bend(const double& time, double& clock, int n, double* u) {
  clock += 0.25;
  bend<<<1, 2>>>(n, time, u);
}

struct Alias { const double& value; };

PROGRAM(references_and_conversions) {
  double time = 0.5, unused = 0;
  const Handle handle{state};
  cudaMemcpy(handle, x, 2 * sizeof(double), cudaMemcpyDeviceToDevice);
  advance_and_bend(k, unused, n, state);
  advance_and_bend(time, time, n, state);
  double later = 1;
  const Alias alias{later};
  later = k;
  return alias.value * k;
}

namespace kerngrad {
template <class T> T stop_gradient(T value) { return value; }
}

__global__ void every_other(int n, const double* in, double* out) { EACH(i, n) out[2 * i] = sin(in[2 * i]) * out[2 * i]; }

PROGRAM(interleaved_parts_and_a_polished_bisection) {
  every_other<<<1, 2>>>(n / 2, state, state + 1);
  const double target = k * energy(n, x);
  double low = 0, high = 9;
  for (int i = 0; i < 60; i++) {
    const double middle = (low + high) / 2;
    if (middle * middle < kerngrad::stop_gradient(target)) low = middle;
    else high = middle;
  }
  return low - (low * low - target) / (2 * low);
}

// The adjoint compares a pointer into its snapshot with the end of the array.
__global__ void sum_until(const double* first, const double* last, double* sum) {
  for (const double* each = first; each < last; each++) *sum += 0.1 * sin(*each);
}

PROGRAM(end_pointer) {
  double* u = device_array<double>(n);
  blur<<<1, 2>>>(n, x, u);
  for (int step = 0; step < 9; step++) {
    sum_until<<<1, 1>>>(u, u + n - 1, state);
    bend<<<1, 2>>>(n, k, u);
  }
  cudaFree(u);
  return energy(n, state);
}

__global__ void ripple(int n, double k, const double* speed, const double* now, double* other) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i > 0 && i < n - 1) other[i] = 0.9 * now[i] - other[i] + speed[i] * (now[i - 1] - 2 * now[i] + now[i + 1]) + 0.1 * k;
}

// The written array is the caller's, the function's own, the end of a longer one, and one that is also read.
PROGRAM(stencils_gather) {
  double *own = device_array<double>(n), *longer = device_array<double>(n + 3), *fields[] = {state, own, longer + 3};
  ramp<<<1, 2>>>(n, k, own);
  ramp<<<1, 2>>>(n + 3, k * k, longer);
  for (int step = 0; step < 14; step++) ripple<<<2, 4>>>(n, k, x, fields[step % 3], fields[(step + 1) % 3]);
  ripple<<<2, 4>>>(n, k, own, own, state);
  const double result = energy(n, own) + energy(n + 3, longer);
  cudaFree(own), cudaFree(longer);
  return result;
}

// The first two have the names of the library's functions, and fit only by a conversion.
void fill(double* to, int n, double with) { ramp<<<1, 2>>>(n, with, to); }
struct Cursor {
  double* at;
  Cursor(double* given) : at(given) { cudaMemset(at, 0, sizeof(double)); }
  void clear(int index) { cudaMemset(at + index, 0, sizeof(double)); }
};
void swap(Cursor a, Cursor b) { cudaMemcpy(a.at, b.at + 1, sizeof(double), cudaMemcpyDeviceToDevice); }
struct Heir : Cursor {
  using Cursor::clear;
  using Cursor::Cursor;
  void clear(const char*) {}
};
struct Counter {
  double* at;
  int next() const { return cudaMemset(at, 0, sizeof(double)), 1; }
  operator int() const { return cudaMemset(at, 0, sizeof(double)), 1; }
};
namespace tools {
void clear_last(int n) { cudaMemset(g_front + n - 1, 0, sizeof(double)); }
}
namespace kit = tools;

PROGRAM(calls_by_conversions_and_other_names) {
  Buffer<double> u(n);
  blur<<<1, 2>>>(n, x, u);
  fill(u, n / 2, 2.0);
  swap(state, state + 1);
  Heir(state + 3).clear(1);
  g_front = state;
  kit::clear_last(n);
  double lengths[Counter{state + 2}.next() + 1];
  lengths[1] = k;
  return lengths[Counter{state}] * energy(n, u);
}

template <class C> double widened(const C& all) { return all[0] * (1 + 1e15 * std::numeric_limits<typename C::value_type>::epsilon()); }
template <class T> double squared_if_real(T&& v) { return std::is_floating_point<std::decay_t<T>>::value ? squared(v) : 1; }
template <class... A> double reals_twice(A... parts) {
  double sum = 0;
  ((sum += (std::is_floating_point<A>::value ? 2 : 1) * parts), ...);
  return sum;
}

PROGRAM(traits_see_plain_numbers) {
  double* aligned = (double*)aligned_alloc(64, 64);
  aligned[0] = reals_twice(k, 2, k * k);
  const double result = widened(std::vector<double>(n, k)) * squared_if_real(k) * aligned[0];
  free(aligned);
  return result;
}
