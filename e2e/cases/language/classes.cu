#include "../thread.cuh"

class Dual {
  double value_ = 1, slope_ = 0;

 public:
  static constexpr int kParts = 2;
  Dual() = default;
  __device__ Dual(double value) : Dual(value, 0.5) {}
  __device__ Dual(double value, double slope);
  __device__ double value() const { return value_; }
  __device__ double& operator[](int k) { return k == 0 ? value_ : slope_; }
  __device__ explicit operator double() const { return value_ + slope_; }
  __device__ Dual operator-() const { return {-value_, -slope_}; }
  __device__ Dual& operator*=(const Dual& other) {
    slope_ = slope_ * other.value_ + value_ * other.slope_;
    this->value_ *= other.value_;
    return *this;
  }
  __device__ friend Dual operator*(Dual a, const Dual& b) { return a *= b; }
  __device__ static Dual unit() { return Dual(); }
};
__device__ Dual::Dual(double value, double slope) : value_(value), slope_{slope} {}

__global__ void constructors(int n, const double* x, double* y) {
  THREAD(i);
  Dual a = x[i], b(x[0], x[i]), all[Dual::kParts];
  all[i % 2] = 2.0 * a * -b;
  a *= a;
  a[i % 2] += 3;
  y[i] = double(all[0] * all[1] * Dual::unit()) + a.value() + static_cast<double>(i % 3 ? a : b);
}

struct Counted {
  double value;
  int copies = 0;
  __device__ Counted(double value) : value(value) {}
  __device__ Counted(const Counted& other) : value(other.value), copies(other.copies + 1) {}
  __device__ Counted& operator=(const Counted& other) {
    value = other.value, copies += 10;
    return *this;
  }
};
struct Holder {
  Counted inner;
};
__device__ double weigh(Counted c) { return c.value * c.copies; }

__global__ void user_copies(int n, const double* x, double* y) {
  THREAD(i);
  Counted a = Counted(x[i]), b = a;
  Holder h{b}, g = h;
  h = g;
  y[i] = weigh(a) + 3 * weigh(b) + 7 * weigh(h.inner) * weigh(Counted(x[0])) + weigh(g.inner) * weigh(h.inner);
}

struct Body {
  double mass;
  __device__ double weight() const { return 9.8 * mass * scale(); }
  __device__ double scale() const { return 1; }
};
struct Rocket : Body {
  double fuel;
  __device__ Rocket(double mass, double fuel) : Body{mass}, fuel(fuel) {}
  __device__ double scale() const { return 2 + Body::scale(); }
};
__device__ double sliced(Body body) { return body.mass * body.mass; }
__device__ void burn(Body& body) { body.mass *= 0.9; }

__global__ void inheritance(int n, const double* x, double* y) {
  THREAD(i);
  Rocket r(x[i], x[0]);
  burn(r);
  y[i] = r.weight() * r.scale() + sliced(r) * r.fuel;
}

typedef struct {
  double2 corner;
  double sides[2];
  int tag;
} Box;

struct Colour {
  union {
    double r, red;
  };
  double g;
};

__global__ void aggregates(int n, const double* x, double* y) {
  THREAD(i);
  Box flat = {x[i], 2, x[0]}, nested{{1, x[i]}, {3, 4}, 5}, boxes[2] = {flat};
  boxes[1] = i % 2 ? flat : nested;
  struct Local {
    double a, b = 2;
  } local{x[i]};
  Colour colour = {x[i], 3};
  colour.red *= colour.g;
  auto [corner, sides, tag] = boxes[1];
  auto& [a, b] = local;
  b *= a;
  double many[100] = {x[i]};
  y[i] = corner.x * corner.y + sides[0] * tag + boxes[0].sides[1] + local.b * colour.r + many[i % 2];
}

struct Damping {
  double rate;
  __device__ double operator()(double v) const { return v * exp(-rate); }
  __device__ double twice(double v) const {
    auto once = [=](double w) { return (*this)(w) + rate; };
    return once(once(v));
  }
};

template <class F>
__device__ double apply_twice(F f, double v) {
  return f(f(v));
}

__global__ void lambdas(int n, const double* x, double* y) {
  THREAD(i);
  double a = x[i], total = 0;
  auto by_value = [=](double v) { return a * v + i; };
  auto by_reference = [&](double v) -> double { return total += a * v; };
  auto counter = [sum = a * a](auto v) mutable { return sum += v; };
  a = sin(a);
  by_reference(by_value(2));
  counter(1), counter(a);
  double nested = [&] { return [&](double v) { return v * total; }(a); }();
  y[i] = apply_twice(by_reference, a) + apply_twice(Damping{a}, total) + counter(0) + nested + Damping{a}.twice(x[0]);
}

__device__ double cubed(double v) { return v * v * v; }
__device__ double halved(double v) { return v / 2; }
__device__ int halved(int v) { return v / 2; }
__device__ double at_three(double (*f)(double), double k) { return f(3) * (*f)(k); }
template <double (*F)(double)>
__device__ double shifted(double v) {
  return F(v + 1);
}

__global__ void function_arguments(int n, const double* x, double* y) {
  THREAD(i);
  y[i] = at_three(halved, x[i]) + at_three(&cubed, x[i]) + apply_twice(cubed, x[i]) + shifted<cubed>(x[i]);
}

struct Point {
  union {
    struct {
      double x, y, z;
    };
    double axes[3];
  };
  int tag;
};

union Quad {
  double cells[2][2];
  double2 top;
};

// case { args: { 'x.tag': 0 } }
__global__ void unions(int n, const Point* x, double* y) {
  THREAD(i);
  Point p = x[i];
  p.axes[i % 3] *= p.y;
  Quad q = {p.x, p.z, x[0].axes[2], 1};
  q.top.y += q.cells[1][0] * q.top.x;
  y[i] = q.cells[0][1] * p.axes[1];
}

template <class T>
__device__ T swish(const T& v) {
  return v / (1 + exp(-v));
}
template <class T, int Power>
__device__ void raise_to(T& v) {
  v = pow(v, T(Power));
}
template <class T, T (*Act)(const T&)>
__device__ T gate(T a, T b) {
  return Act(a) * b;
}

// case { kernel: 'function_instances<double, swish<double>, raise_to<double, 3>>' }
template <class T, T (*Act)(const T&), void (*Change)(T&)>
__global__ void function_instances(int n, const T* x, T* y) {
  THREAD(i);
  T v = gate<T, Act>(x[i], x[0]);
  Change(v);
  y[i] = Act(v);
}

__device__ double tripled_if_real(double v) { return 3 * v; }
__device__ double tripled_if_real(int v) { return v; }
template <double (*F)(double)>
__device__ double at_two() {
  return F(2);
}

__global__ void overload_by_pointer_type(int n, const double* x, double* y) {
  THREAD(i);
  y[i] = x[i] * at_two<tripled_if_real>();
}

constexpr int ROWS(4);
constexpr int HALF_ROWS(ROWS / 2);
constexpr double AREA(ROWS* HALF_ROWS);

struct Tagged {
  double weight;
  int tag, flags;
  alignas(16) double pair[2];
  double last;
};

// case { args: { 'x.tag': '1..3', 'x.flags': '0' } }
__global__ void aligned_fields(int n, const Tagged* x, double* y) {
  THREAD(i);
  y[i] = x[i].weight * x[i].pair[i % HALF_ROWS] * x[i].tag + AREA * x[i].last;
}

struct Couplings {
  const double *left, *right, *bias;
};

// case { wrt: ['c'], args: { 'c.right': '&c.left', 'c.bias': 'null' } }
__global__ void null_fields(int n, Couplings c, double* y) {
  THREAD(i);
  y[i] = c.left[i] * c.right[n - 1 - i] + (c.bias ? c.bias[i] : 0);
}

class Table {
  enum Parity { EVEN, ODD };
  struct Row {
    double at[6];
  };
  template <class T>
  struct Cell {
    T value;
  };
  double scale;

 public:
  __device__ double pick(double v, int i) const {
    Row row;
    for (int j = 0; j < 6; j++) row.at[j] = sin(v * j);
    const Parity parity = i % 2 ? ODD : EVEN;
    Cell<double> cells[2] = {{scale}, {v}};
    return row.at[i % 5 + parity] * cells[parity].value;
  }
};

__global__ void private_types(int n, const Table* tables, const double* x, double* y) {
  THREAD(i);
  Table own = tables[i];
  y[i] = own.pick(x[i], i);
}

class Gauge {
  struct Reading {
    double value;
  };
  Reading latest, earlier[2];

 public:
  __device__ double change(int i) const { return latest.value - sin(earlier[i % 2].value); }
};

__global__ void field_of_private_type(int n, const Gauge* gauges, const double* x, double* y) {
  THREAD(i);
  y[i] = gauges[i].change(i) * x[i];
}

// Adds its sum to a total when it goes, and doubles that total, so that the order shows.
struct Flush {
  double* total;
  double sum;
  __device__ Flush(double* total, double sum) : total(total), sum(sum) {}
  __device__ ~Flush();
};
__device__ Flush::~Flush() { *total = 2 * *total + sum; }
template <class T> struct Both : Flush {
  T parts[2];
  __device__ Both(double* total, double v) : Flush(total, v), parts{{total, 10 * v}, {total, 100 * v}} {}
  __device__ ~Both() { sum *= 3; }
};
__device__ double seen_before(double* total, double v) {
  Flush last(total, v);
  return *total;
}

// case { grid: 1, block: 1, args: { x: '[4] 1..2', y: '[4] 0' }, gradient: { x: '423,2,1,14' } }
__global__ void destructors(const double* x, double* y) {
  { Both<Flush> both(y, x[0]); }
  {
    Flush first(y + 1, x[1]), second(y + 1, 0);
    if (x[0] > 0) goto out;
    second.sum = x[2];
  }
out:
  y[1] *= 2;
  y[2] += seen_before(y + 2, x[2]);
  for (int i = 0; i < 50; i++) {
    Flush each(y + 3, 2 * x[3]);
    if (i == 0) continue;
    if (i == 2) break;
  }
}

// case { refused: 'cannot be a temporary' }
__global__ void destroyed_temporary(const double* x, double* y) { *y = Flush(y, *x).sum; }

// case { refused: 'directly in a block' }
__global__ void destroyed_in_a_head(const double* x, double* y) {
  for (Flush each(y, *x); each.sum < 2;) each.sum += 1;
}

template <class D> struct Scaled {
  __device__ double twice() const { return 2 * static_cast<const D*>(this)->at(1); }
};
struct Strided : Scaled<Strided> {
  const double* first;
  int start, step;
  __device__ double at(int i) const { return first[start + i * step]; }
};
template <class D> __device__ double operator*(const Scaled<D>& a, double b) { return a.twice() * b; }
struct Summed {
  double total;
  __device__ Summed& operator,(double next) { return total = 10 * total + next, *this; }
};

// A base that has its derived class as an argument, and an overloaded comma.
// case { grid: 1, block: 1, args: { x: '1,2,3,4', y: '[1]' }, gradient: { x: '100,10,8,6' } }
__global__ void recurring_base(const double* x, double* y) {
  Strided view;
  view.first = x, view.start = 1, view.step = 2;
  Summed sum{x[0]};
  sum, x[1], view * x[2];
  *y = sum.total;
}

__device__ void ignore(Flush) {}

// case { refused: 'or a parameter' }
__global__ void destroyed_parameter(const double* x, double* y) {
  Flush own(y, *x);
  ignore(own);
}
