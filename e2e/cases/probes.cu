// The probes at zeros, ties and thresholds, from ordinary random inputs.

#define EACH int i = blockIdx.x * blockDim.x + threadIdx.x; if (i >= n) return

// Smooth functions whose branches have the right value and the wrong derivative. The check names the point and the line.

// case { args: { n: 2, threads: 1 }, grid: 1, fails: 'at x\\[1\\] = 0 \\(with x\\[0\\] = 0\\.\\d+\\), the tangent of y\\[1\\] by x\\[1\\] is 0,.*\\n.*probes.cu:10\\b' }
__global__ void guard_at_rest(int n, const double* x, double* y) {
  double len = sqrt(x[0] * x[0] + x[1] * x[1]), c = x[0] / len, s = x[1] / len;
  double angle = fabs(s) < 1.5e-8 ? 0.0 : copysign(acos(c), s);
  y[0] = cos(angle), y[1] = sin(angle);
}

// case { fails: 'at x\\[(\\d+)\\] = 0, the tangent of y\\[\\1\\] by x\\[\\1\\] is 0, but differences give 1 ' }
// case { name: 'outside the range', args: { x: '[n] 0.1..2' } }
// case { name: 'switched off', probes: false }
__global__ void guarded_ratio(int n, const float* x, float* y) {
  EACH;
  y[i] = fabsf(x[i]) < 1e-6f ? 1 : expm1f(2 * x[i]) / (2 * x[i]);
}

__device__ bool is_small(double v) { return fabs(v) < 1e-9; }

// case { args: { x: '[n] 0.5..2' }, fails: 'at x\\[\\d+\\] = 1, .* is 0, but differences give -0.5 .*\\n.*probes.cu:22\\b' }
__global__ void guard_at_one(int n, const double* x, double* y) {
  EACH;
  double rise = x[i] - 1;
  y[i] = is_small(rise) ? 1 : log(x[i]) / rise;
}

// case { args: { '*': '[n] 1..2' }, fails: 'at a\\[(\\d+)\\] = b\\[\\1\\] = 1' }
// case { name: 'reverse', modes: ['reverse'], args: { '*': '[n] 1..2' }, fails: 'the adjoint by a' }
__global__ void logarithmic_mean(int n, const double* a, const double* b, double* y) {
  EACH;
  y[i] = a[i] == b[i] ? a[i] : (a[i] - b[i]) / log1p((a[i] - b[i]) / b[i]);
}

// case { args: { x: '[n + 1] 1..2' }, fails: 'at x\\[\\d+\\] = x\\[\\d+\\] = 1' }
__global__ void divided_difference(int n, const double* x, double* y) {
  EACH;
  double h = x[i + 1] - x[i];
  y[i] = exp(x[i]) * (fabs(h) < 1e-12 ? 1 : expm1(h) / h);
}

// case { fails: 'at x\\[\\d+\\] = 0, .* is 0, but differences give 1 ' }
__global__ void tanh_by_sign(int n, const double* x, double* y) {
  EACH;
  double e = exp(-2 * fabs(x[i]));
  y[i] = copysign((1 - e) / (1 + e), x[i]);
}

// case { args: { a: '[n] 0..1', b: '[n] 1..2' }, fails: 'at a\\[\\d+\\] = 0, .* but differences give 2 ' }
__global__ void harmonic_mean(int n, const double* a, const double* b, double* y) {
  EACH;
  y[i] = 2 / (1 / a[i] + 1 / b[i]);
}

struct Vector { double x, y, z; };

// case { args: { w: '-1..1', v: '0.5..1' }, fails: 'at w.x = 0, w.y = 0, w.z = 0 ' }
__device__ double rotated(Vector w, Vector v) {
  double angle = sqrt(w.x * w.x + w.y * w.y + w.z * w.z);
  if (angle < 1e-8) return v.x;
  double along = (w.x * v.x + w.y * v.y + w.z * v.z) / (angle * angle);
  return v.x * cos(angle) + (w.y * v.z - w.z * v.y) * sin(angle) / angle + w.x * along * (1 - cos(angle));
}

// Kinks, jumps and poles have no derivative to get wrong.

// case { args: { y: '[12 * n]' }, tolerance: 1e-9 }
__global__ void kinks_and_jumps(int n, const double* x, const double* z, double* y) {
  EACH;
  double a = x[i], b = z[i];
  double values[] = {fmax(a, 0.0), fabs(a - b), floor(4 * a) * b, a > 0.5 ? a : 0, copysign(1.0, a) + a, cbrt(a),
                     sqrt(fabs(a)), a == b ? 0 : 1 / (2 + a), copysign(a, b), a * log(fabs(a) + 1e-300),
                     fmin(fmax(a, -0.25), 0.25), a / fmax(hypot(a, b), 1e-12)};
  for (int k = 0; k < 12; k++) y[12 * i + k] = values[k];
}

__device__ double minmod(double a, double b, double c) {
  return fmax(0.0, fmin(a, fmin(b, c))) + fmin(0.0, fmax(a, fmax(b, c)));
}

// These are odd, so their two sides agree along every direction.
// case { args: { x: '[n + 3]', y: '[3 * n]' }, tolerance: 1e-9 }
__global__ void limiters(int n, const double* x, double* y) {
  EACH;
  double a = x[i], b = x[i + 1], c = x[i + 2], d = x[i + 3];
  y[3 * i] = fmax(fmin(a, b), fmin(fmax(a, b), c));
  y[3 * i + 1] = b + minmod(b - a, c - b, d - c);
  y[3 * i + 2] = a * b * (a + b) / (a * a + b * b + 1e-30);
}

// Where both are zero the two branches agree, but only by chance.
__global__ void masked_by_zero(int n, const double* w, const double* x, double* y) {
  EACH;
  y[i] = w[i] != 0 ? x[i] : 0;
}

// Its derivative at zero is 0, though differences come near that only at absurd steps.
// case { tolerance: 1e-9 }
__global__ void nearly_linear(int n, const double* x, double* y) {
  EACH;
  y[i] = copysign(pow(fabs(x[i]), 1.02), x[i]);
}

// At zero this is flat along nearly every direction.
// case { args: { x: '[n] 0..1', y: '[1]' }, grid: 1, block: 1 }
__global__ void clearance(int n, const double* x, double* y) {
  double least = x[0];
  for (int j = 1; j < n; j++) least = fmin(least, x[j]);
  *y = least >= 0 ? least : 0;
}

// case { args: { x: '[n] 0..1' }, tolerance: 1e-9 }
__global__ void undefined_at_zero(int n, const double* x, double* y) {
  EACH;
  y[i] = i % 2 ? log(x[i]) : sin(x[i]) / x[i];
}

// Smooth, and right, where the branches meet.
__global__ void joined(int n, const float* x, float* y) {
  EACH;
  float a = fabsf(x[i]);
  y[i] = (a < 0.5f ? a * a : a - 0.25f) + (x[i] > 0 ? x[i] : expm1f(x[i])) + x[i] * a + (a < 1e-6f ? 1 : sinf(a) / a);
}

// case { args: { x: '[n] 0..1' } }
__global__ void far_index_at_zero(int n, const double* x, const double* table, double* y) {
  EACH;
  y[i] = x[i] * table[x[i] > 0 ? i : (size_t)n << 38];
}
