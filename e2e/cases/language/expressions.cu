#include "../thread.cuh"

// The check compares the tangent's primal outputs with the original's, so each case tests meaning as well as derivative.

__global__ void conversions(int n, const double* x, double* y) {
  THREAD(i);
  unsigned u = i;
  unsigned char byte = 250 + i;
  short narrow = 70000 * i;
  bool flag = i % 3;
  long wide = -i;
  int mixed = (i - 20 < u) + 2 * (wide < u) + 4 * (-1 < sizeof(int)) + (flag << 3) + (byte + byte > 300);
  int quotients = (i - 20) / 3 + (i - 20) % 7 + ((i - 20) >> 1) + (u - 20) / 1000000000 + ~byte + 7 / 2;
  int truncated = 3.7 * (i - 20);
  truncated *= 1.5;
  y[i] = x[i] * (mixed + quotients + narrow / 1000 + truncated + 'a' + '\n' + 0x1F + 017 + 0b11 + 1'000 + 0x1.8p1);
}

__global__ void ambiguous_syntax(int n, const double* x, double* y) {
  THREAD(i);
  typedef int whole;
  double a = x[i], b = 2.5, half = 0.5;
  int c = 1, d = 2;
  auto both = [](bool p, bool q) { return p + 2 * q; };
  y[i] = (a)-b + (whole)-b * a + (a) * b + (half)*a + a * both(c < d, d > (c)) + double(c) / d * a;
}

__device__ int next_index(int& counter) { return counter++; }

__global__ void side_effects(int n, const double* x, double* y) {
  THREAD(i);
  double a = x[i], b = 1, v[3] = {a, 2 * a};
  int k = 0;
  if ((b = a * a) > 0.25 && (a *= 3, k++ == 0)) b += a;
  while (k++ < 2 || (b *= 0.5) > 0.4) a += sin(b);
  k = 0;
  v[next_index(k)] += a;
  v[k++] *= b;
  (i % 2 ? a : b) += v[0] * v[1];
  if (double c = a * b; c > 0) a = c;
  if (int odd = i % 2) b -= odd * a;
  y[i] = a + b + v[2] + (++k, k--) * v[0];
}

__device__ void mix(double& a, double& b) {
  a *= b + 2;
  b += sin(a);
}

__global__ void aliased_references(int n, const double* x, double* y) {
  THREAD(i);
  double a = x[i];
  mix(a, a);
  const double& same = a;
  a *= 2;
  y[i] = same * x[i];
}

// case { args: { x: '[2*n] -1..1' } }
__global__ void pointers(int n, const double* x, double* y) {
  THREAD(i);
  double first[2] = {x[i], 1}, second[2] = {};
  double *from = first, *to = second;
  for (int step = 0; step < 3; step++) {
    to[0] = sin(from[0]) + from[1];
    to[1] = from[0] * from[1];
    double* old = from;
    from = to, to = old;
  }
  const double* rows[] = {x, x + n};
  const double* p = rows[i % 2] + i;
  double sum = *p--;
  for (const double *q = x, *end = x + 3; q != end;) sum += *q++ * (end - x);
  y[i] = sum * from[0] + (p + 1)[0] * 1 [from];
}

// case { args: { x: '[4*n] -1..1', y: '[2*n]' } }
__global__ void vector_loads(int n, const float* x, float* y) {
  THREAD(i);
  float4 v = reinterpret_cast<const float4*>(x)[i];
  float sum = 0;
  for (int k = 0; k < 4; k++) sum += (&v.x)[k] * (&v.x)[(k + i) % 4];
  ((float2*)y)[i] = make_float2(sum, v.w * __ldg(x + i));
}

__global__ void switches(int n, const double* x, double* y) {
  THREAD(i);
  double a = x[i];
  for (int k = 0; k < 3; k++) {
    switch ((i + k) % 6) {
      double shared;
      case 0:
        a *= a;
      default:
        shared = cos(a);
        a += shared;
      case 1:
      case 2: {
        if (a > 0.5) break;
        a = sin(a);
      }
      case 3:
        shared = 2 * a;
        a -= shared * shared;
        continue;
      case 4:
        y[i] = a;
        return;
    }
    a *= 0.7;
  }
  y[i] = 2 * a;
}

__global__ void forward_goto(int n, const double* x, double* y) {
  THREAD(i);
  double a = x[i];
  for (int j = 0; j < 3; j++) {
    for (int k = 0; k < 3; k++) {
      if (j * 3 + k == i % 11) goto done;
      if (k == 1) goto next;
      a = sin(a) + 0.1;
    }
  next:
    a *= 1.1;
  }
  a *= a;
done:
  y[i] = a;
}

struct Span {
  const double* first;
  int count;
  __device__ const double* begin() const { return first; }
  __device__ const double* end() const { return first + count; }
};

__global__ void range_for(int n, const double* x, double* y) {
  THREAD(i);
  double v[] = {x[i], 2, x[0]}, sum = 0;
  for (double& each : v) each *= x[i];
  for (auto each : v) sum = sum * 0.5 + each;
  for (const auto& each : Span{x, i % 4}) sum += each * each;
  y[i] = sum;
}

constexpr int factorial(int k) { return k <= 1 ? 1 : k * factorial(k - 1); }
constexpr double kWeights[] = {0.25, 1.0 / 3, 0.5};
constexpr int kSix = factorial(3);
const int kTwo = sizeof(kWeights) / sizeof(kWeights[0]) - 1;
enum Shape { kFlat = -1, kRound, kSharp = kRound + 5 };
enum class Side : unsigned char { left = 200, right };

__global__ void constants(int n, const double* x, double* y) {
  THREAD(i);
  constexpr double table[2][2] = {{kWeights[0], kWeights[1]}, {kWeights[2]}};
  static const double more[] = {1.5, -2};
  const int length = kSix / kTwo;
  double v[length] = {};
  static_assert(length == 3, "six halves");
  Side side = i % 2 ? Side::left : Side::right;
  v[i % length] = x[i] * table[i % 2][i / 2 % 2] + more[i % 2] * x[0];
  y[i] = v[0] * kSharp + v[1] * kFlat + v[2] * int(side) + (side == Side::right) * x[i];
}

__global__ void pointer_outputs(int n, const double* x, double* y) {
  THREAD(i);
  double whole, s, c, v[3] = {x[i], 1, x[0]}, w[3];
  int exponent, quotient;
  sincospi(x[i], &s, &c);
  memcpy(w, v, sizeof v);
  memset(v, 0, 2 * sizeof(double));
  double parts = modf(7 * x[i], &whole) + frexp(5 * x[i], &exponent) + remquo(3 * x[i], 0.7, &quotient);
  y[i] = parts * (whole + exponent + quotient % 8) + s * c + norm(3, w) + rnorm(3, w) + v[1] + v[2];
}
