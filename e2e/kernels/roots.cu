// The root of t^3 + a t = 5, by four methods.
__device__ double cubic(double t, double a) { return t * t * t + a * t - 5; }

__global__ void root_bisection(int n, const double* a, double* root) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  double low = 0, high = 5;
  while (high - low > 1e-14) {
    double middle = 0.5 * (low + high);
    if (cubic(middle, a[i]) > 0) high = middle;
    else low = middle;
  }
  root[i] = 0.5 * (low + high);
}

__global__ void root_secant(int n, const double* a, double* root) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  double t0 = 0, t1 = 5, r0 = cubic(t0, a[i]), r1 = cubic(t1, a[i]);
#pragma kerngrad root
  for (int k = 0; k < 100 && fabs(r1) > 1e-13; k++) {
    double t2 = t1 - r1 * (t1 - t0) / (r1 - r0);
    t0 = t1;
    r0 = r1;
    t1 = t2;
    r1 = cubic(t2, a[i]);
  }
  root[i] = t1;
}

__device__ void exchange(double& x, double& y) {
  double kept = x;
  x = y;
  y = kept;
}

// `best` and `other` bracket the root, and `last` is the best point of the trip before.
__device__ double brent(double a, double other, double best, double tolerance) {
  double r_other = cubic(other, a), r_best = cubic(best, a);
  double last = other, r_last = r_other, step = best - other, older_step = step;
  for (int k = 0; k < 100; k++) {
    if (fabs(r_other) < fabs(r_best)) {
      last = best;
      r_last = r_best;
      exchange(best, other);
      exchange(r_best, r_other);
    }
    double least = 4e-16 * fabs(best) + tolerance, half = (other - best) / 2;
    if (r_best == 0 || fabs(half) <= least) return best;
    double guess = half;
    bool interpolates = fabs(older_step) >= least && fabs(r_best) < fabs(r_last);
    if (interpolates) {
      double slope = (r_last - r_best) / (last - best);
      guess = -r_best / slope;
      if (last != other) {
        double far_slope = (r_other - r_best) / (other - best);
        guess = -r_best * (r_other * far_slope - r_last * slope) / (far_slope * slope * (r_other - r_last));
      }
      interpolates = guess * half > 0 && 2 * fabs(guess) < fmin(fabs(older_step), 3 * fabs(half) - least);
    }
    older_step = interpolates ? step : half;
    step = interpolates ? guess : half;
    last = best;
    r_last = r_best;
    best += fabs(step) > least ? step : copysign(least, half);
    r_best = cubic(best, a);
    if ((r_best > 0) == (r_other > 0)) {
      other = last;
      r_other = r_last;
      step = older_step = best - last;
    }
  }
  return best;
}

__global__ void root_brent(int n, const double* a, double* root) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) root[i] = brent(a[i], 0, 5, 1e-14);
}

__global__ void root_newton(int n, const double* a, double* root) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  double t = 5;
#pragma kerngrad root
  for (int k = 0; k < 100; k++) {
    double step = cubic(t, a[i]) / (3 * t * t + a[i]);
    t -= step;
    if (fabs(step) < 1e-14) break;
  }
  root[i] = t;
}
