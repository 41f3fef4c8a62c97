// Stands for a library of special functions. Valid for x > -1/e.
__device__ inline double lambert_w(double x) {
  double w = log1p(x);
  for (int i = 0; i < 30; i++) w -= (w - x * exp(-w)) / (1.0 + w);
  return w;
}
