// Each level calls the one below twice, so that inlining would repeat too much and the calls stay calls.
#include "thread.cuh"

// defaults { args: { n: 3 }, block: 4, probes: false }

// nvcc inlines every level, and would take minutes over as many sines.
#define bend(x) ((x) - 0.125 * (x) * (x))

template <int Level> __device__ void mix(double* p) {
  if constexpr (Level == 0) {
    for (int j = 0; j < 2; j++) p[j] += 0.01 * bend(p[j + 1]);
  } else {
    mix<Level - 1>(p);
    p[2] -= 0.01 * p[0] * p[1];
    mix<Level - 1>(p);
  }
}

// case { args: { x: '[3]' } }
__device__ void through_pointer(double* x) { mix<7>(x); }

// case { args: { y: '[3 * n]' } }
__global__ void global_memory(int n, const double* x, double* y) {
  THREAD(i);
  y[3 * i] *= x[i];
  for (int k = 0; k < i % 3; k++) mix<6>(y + 3 * i);
}

__global__ void large_local_array(int n, const double* x, double* y) {
  THREAD(i);
  double a[80];
  for (int k = 0; k < 80; k++) a[k] = x[(i + k) % n];
  mix<6>(a + i);
  mix<6>(a + i + 1);
  y[i] = a[i] * a[i + 3] + a[5];
}

// case { args: { y: '[3 * n]' } }
__global__ void shared_memory(int n, const double* x, double* y) {
  __shared__ double s[12];
  THREAD(i);
  double* own = s + 3 * threadIdx.x;
  for (int j = 0; j < 3; j++) own[j] = x[i] + j;
  mix<2>(own);
  y[3 * i] = own[0] * own[2];
}

template <int Level> __device__ void turn(double& a, double& b) {
  if constexpr (Level == 0) {
    a += 0.001 * bend(b);
    b -= 0.002 * a;
  } else {
    turn<Level - 1>(a, b);
    a += 0.001 * bend(b) * a;
    turn<Level - 1>(b, a);
  }
}

// case
__device__ void two_references(double& a, double& b) { turn<9>(a, b); }

__global__ void aliased_locals(int n, const double* x, double* y) {
  THREAD(i);
  double a = x[i], b = 0.5;
  turn<7>(a, a);
  turn<7>(a, b);
  y[i] = a * b;
}

// case { args: { y: '[2 * n]' } }
__global__ void aliased_elements(int n, const double* x, double* y) {
  THREAD(i);
  y[2 * i] += x[i];
  turn<7>(y[2 * i], y[2 * i]);
  turn<7>(y[2 * i + 1], y[2 * i]);
}

// case { args: { y: '[2 * n]' } }
__global__ void aliased_in_some_threads(int n, const double* x, double* y) {
  THREAD(i);
  y[2 * i] += x[i];
  turn<3>(y[2 * i], y[2 * i + i % 2]);
}

template <int Level> __device__ void relax(const double& from, double& to) {
  if constexpr (Level == 0) {
    to += 0.001 * bend(from * to + 1);
  } else {
    relax<Level - 1>(from, to);
    relax<Level - 1>(from, to);
  }
}

// case
// case { name: 'in place', args: { y: '&x' }, fails: 'needs x and y to be distinct' }
__global__ void two_arrays(int n, const double* x, double* y) {
  THREAD(i);
  relax<9>(x[i], y[i]);
}

// case { args: { y: '&x' } }
__global__ void two_arrays_in_place(int n, const double* x, double* y) {
  THREAD(i);
  relax<1>(x[i], y[i]);
}

template <int Level> __device__ void gather(int k, const double* table, double* sum) {
  if constexpr (Level == 0) {
    *sum += 0.001 * bend(*sum) * table[k % 3];
  } else {
    gather<Level - 1>(k, table, sum);
    gather<Level - 1>(k + 1, table, sum);
  }
}

__global__ void reads_a_table(int n, const double* x, double* y) {
  THREAD(i);
  gather<10>(i, x, y + i);
}

__device__ void if_first(int i, double* p) {
  if (i == 0) mix<5>(p);
}

// The other threads must not write the elements back.
__global__ void one_thread_writes(int n, const double* x, double* y) {
  THREAD(i);
  if (i == 0) y[0] += x[0];
  if_first(i, y);
  if_first(i, y);
}

template <int Level> __device__ void smooth(double* y, int i) {
  if constexpr (Level == 0) {
    y[3 * i] += 0.01 * bend(y[3 * i - 1]) * y[3 * i + 1];
  } else {
    smooth<Level - 1>(y, i);
    y[3 * i - 1] -= 0.01 * y[3 * i];
    smooth<Level - 1>(y + 3, i - 1);
  }
}

// case { args: { y: '[3 * n + 2]' } }
__global__ void indexed(int n, const double* x, double* y) {
  THREAD(i);
  y[3 * i + 2] += x[i];
  smooth<8>(y, i + 1);
}

struct Oscillator {
  double position, velocity;
  int steps;

  template <int Level> __device__ void advance(double h) {
    if constexpr (Level == 0) {
      position += h * velocity;
      steps++;
    } else {
      advance<Level - 1>(0.5 * h);
      velocity -= 0.1 * h * bend(position);
      if (steps % 3 != 0) advance<Level - 1>(0.5 * h);
    }
  }
};

// case { args: { 'state.steps': 0 } }
__device__ void updates_self(Oscillator& state, double h) { state.advance<7>(h); }
