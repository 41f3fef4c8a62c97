// Loops that carry values, under each way of reversing them.
// defaults { args: { n: 5, steps: 70 }, each: { loopStrategy: ['auto', 'forward', 'store', 'checkpoint', 'invert'] } }
#include "thread.cuh"

__global__ void carried_scalar(int n, int steps, const double* x, double* y) {
  THREAD(i);
  double a = x[i], v = 0.3;
  for (int k = 0; k < steps; k++) v = 0.9 * sin(v) + a * cos(v + k) / 4;
  y[i] = v;
}

__global__ void carried_pair(int n, int steps, const double* x, double* y) {
  THREAD(i);
  double p = x[i], q = 1;
  for (int k = 0; k < steps; k++) {
    double next = p + 0.1 * q * x[(i + k) % n];
    p = q;
    q = sin(next);
  }
  y[i] = p * q;
}

__global__ void data_dependent(int n, const double* x, double* y) {
  THREAD(i);
  double v = 1.5 + x[i];
  while (v < 20) v = v * 1.1 + 0.2 * sin(v);
  y[i] = v;
}

__global__ void break_and_continue(int n, int steps, const double* x, double* y) {
  THREAD(i);
  double v = x[i], sum = 0;
  for (int k = 0; k < steps; k++) {
    v = cos(v) + 0.2 * x[i];
    if (k % 3 == 1) continue;
    sum += v * v;
    if (sum > 3 + 9 * i) break;
    v *= 0.9;
  }
  y[i] = sum * v;
}

__global__ void nested(int n, int steps, const double* x, double* y) {
  THREAD(i);
  double v = x[i];
  for (int j = 0; j < steps / 12; j++) {
    double w = v;
    for (int k = 0; k <= j; k++) w = sin(w) + 0.1 * v;
    v = v * 0.5 + w * x[i];
  }
  y[i] = v;
}

__global__ void carried_array(int n, int steps, const double* x, double* y) {
  THREAD(i);
  double ring[3] = {x[i], 0.5, x[i] * x[i]};
  for (int k = 0; k < steps; k++) ring[k % 3] += (sin(ring[k % 3] + ring[(k + 1) % 3]) * ring[(k + 2) % 3] + 0.3) / steps;
  y[i] = ring[0] + 2 * ring[1] + 3 * ring[2];
}

// The result is needed before the reverse sweep, so the forward loop fills the tape. The draw is worth storing.
__global__ void costly_trips(int n, int steps, const double* x, double* y) {
  THREAD(i);
  double v = x[i], sum = 0;
  for (int k = 0; k < steps; k++) {
    double draw = cos(3 * log(2.0 + sin(k + i))) * tanh(k - 20.0);
    v = 0.9 * v + 0.1 * sin(v * draw + x[(i + k) % n]);
    sum += v;
  }
  y[i] = sin(sum) * v;
}

// The integer is run backwards, and the flags share a byte.
__global__ void integers_and_flags(int n, int steps, const double* x, double* y) {
  THREAD(i);
  unsigned hash = i;
  int place = 0;
  bool rising = true, far = false;
  double v = x[i];
  for (int k = 0; k < steps; k++) {
    hash ^= k * 2654435761u;
    place += hash % 3;
    double next = 0.5 * sin(v) + x[place % n] * (rising ? 0.3 : 0.7) + (far ? 0.2 * v : 0.1);
    rising = (k + place) % 3 == 0 != rising;
    far = far != (hash % 5 == 0);
    v = next;
  }
  y[i] = v * v;
}

// One factor is zero, and only its own derivative is not.
// case { args: { x: '[n] 0.7, 1.3, 0, -0.9, 1.1' } }
__global__ void zero_factor(int n, const double* x, double* y) {
  THREAD(i);
  double product = 1 + i;
  for (int k = 0; k < n; k++) product *= x[k];
  y[i] = sin(product);
}

// Each update uses the other variable, one before its own update and one after.
__global__ void leapfrog(int n, int steps, const double* x, double* y) {
  THREAD(i);
  double angle = x[i], speed = 0.5;
  for (int k = 0; k < steps; k++) {
    speed += 0.05 * (x[k % n] - sin(angle));
    angle += 0.05 * speed;
  }
  y[i] = angle * speed;
}

__global__ void bounded_by_min(int n, int steps, const double* x, double* y) {
  THREAD(i);
  double v = x[i];
  for (int base = 0; base < steps; base += 16) {
    int count = min(16, steps - base);
    for (int j = 0; j < count; j++) v = 0.8 * sin(v) + 0.1 * x[(base + j) % n];
  }
  y[i] = v * v;
}

// defaults { tolerance: 1e-9, dotTolerance: 1e-11 }

// The product underflows to zero, but its early terms count.
// case { loopStrategy: 'invert', args: { n: 3, steps: 3000, x: '[n] 0.3..0.6' } }
__global__ void underflows(int n, int steps, const double* x, double* y) {
  THREAD(i);
  double term = 1, sum = 0;
  for (int k = 0; k < steps; k++) {
    term *= x[(i + k) % n];
    sum += term;
  }
  y[i] = sum;
}

// Going backwards doubles the rounding error on every iteration, and the adjoint must say so.
// case { loopStrategy: 'invert', args: { n: 3, steps: 200 }, fails: 'drifted too far' }
__global__ void forgets(int n, int steps, const double* x, double* y) {
  THREAD(i);
  double v = x[i], sum = 0;
  for (int k = 0; k < steps; k++) {
    v = 0.5 * v + x[k % n];
    sum += v * v;
  }
  y[i] = sum;
}

// case { source: '../kernels/bessel.cu', loopStrategy: 'invert' }
// case { source: '../kernels/bessel.cu', name: 'at zero', loopStrategy: 'invert', args: { n: 1, nu: 1, z: '[1] 0' } }
// case { source: '../kernels/asian.cu', tolerance: 5e-5, dotTolerance: 1e-4, args: { steps: 252 }, loopStrategy: 'invert' }
// case { source: '../kernels/asian.cu', name: 'global tape', tolerance: 5e-5, dotTolerance: 1e-4, loopStrategy: 'store', tape: 'global' }
// case { source: '../kernels/asian_unrolled.cu', tolerance: 5e-5, dotTolerance: 1e-4, args: { paths: 40 }, modes: ['reverse'] }

#define TWICE(code) code code
#define MIX(a, b) a = 0.9 * a + 0.3 * sin(b * x[i]); b = cos(a) * b + 0.1 * x[(i + 1) % n];

// case { each: { segments: ['fixed', 'balanced'] } }
__global__ void straight_line(int n, const double* x, double* y) {
  THREAD(i);
  double p = x[i], q = 0.4;
  TWICE(TWICE(TWICE(TWICE(MIX(p, q) MIX(q, p)))))
  y[i] = p * q;
}

#define BLEND(a, b) a = 0.8 * a + 0.1 * b * c; b = 0.5 * b + a * c / (1 + a * a);

// Long enough that the simplifier stops early.
__global__ void long_trip(int n, const double* x, double* y) {
  THREAD(i);
  double p = x[i], q = 0.4, c = x[(i + 1) % n];
  for (int t = 0; t < i % 3; t++) {
    TWICE(TWICE(TWICE(TWICE(TWICE(TWICE(BLEND(p, q) BLEND(q, p)))))))
    if (i % 2) p += c;
  }
  y[i] = p * q + c;
}

// Replay repeats the first run exactly, so checkpoints change no bit of a thread's own gradient.
// defaults { name: 'same bits', loopStrategy: 'checkpoint', tapeBytes: 1024, sameBitsAs: { loopStrategy: 'store', tapeBytes: 65536 } }
// case { source: '../kernels/oscillator.cu', args: { n: 130, steps: 400 } }
// case { kernel: 'carried_scalar', args: { steps: 3000 } }
// case { kernel: 'break_and_continue', args: { steps: 3000 } }
// case { kernel: 'carried_array', args: { steps: 1000 } }
// case { kernel: 'nested', args: { steps: 600 } }
