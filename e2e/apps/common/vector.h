// Vectors on the host.
#pragma once
#include <math.h>

#include <vector>

using Vector = std::vector<double>;

inline double dot(const Vector& a, const Vector& b) {
  double sum = 0;
  for (size_t i = 0; i < a.size(); i++) sum += a[i] * b[i];
  return sum;
}

// a + scale * b, where b may be shorter than a.
inline Vector add(Vector a, double scale, const Vector& b) {
  for (size_t i = 0; i < b.size(); i++) a[i] += scale * b[i];
  return a;
}

inline Vector scaled(double scale, Vector a) {
  for (double& each : a) each *= scale;
  return a;
}

inline Vector head(const Vector& a, int count) { return Vector(a.begin(), a.begin() + count); }
inline Vector tail(const Vector& a, int first) { return Vector(a.begin() + first, a.end()); }

inline Vector join(Vector a, const Vector& b) {
  a.insert(a.end(), b.begin(), b.end());
  return a;
}

// The largest magnitude, or NaN if there is one.
inline double largest(const Vector& a) {
  double most = 0;
  for (double each : a)
    if (fabs(each) > most || isnan(each)) most = fabs(each);
  return most;
}

inline double relative_error(const Vector& a, const Vector& reference) {
  return largest(add(a, -1, reference)) / largest(reference);
}

// Uniform in -1..1, and the same on every run.
inline Vector random_vector(int count) {
  static unsigned long long state = 1;
  Vector a(count);
  for (double& each : a) {
    state = state * 6364136223846793005ull + 1442695040888963407ull;
    each = (state >> 11) * 0x1p-52 - 1;
  }
  return a;
}
