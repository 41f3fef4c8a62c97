// Holds the companions of `run` to its differences, for each program that it chooses among, and prints a line for each.
// The budgets go from ample down to the least that will do.
#include <string>

namespace harness {
using Numbers = std::vector<double>;
namespace host = kerngrad::host;
constexpr int n = 6;

inline Numbers numbers(double phase) {
  Numbers result(n);
  for (int i = 0; i < n; i++) result[i] = 0.6 + 0.4 * sin(2.3 * i + phase);
  return result;
}

struct Array {
  double* data;
  explicit Array(const Numbers& values) {
    cudaMalloc(&data, n * sizeof(double));
    cudaMemcpy(data, values.data(), n * sizeof(double), cudaMemcpyHostToDevice);
  }
  ~Array() { cudaFree(data); }
  Numbers read() const {
    Numbers values(n);
    cudaMemcpy(values.data(), data, n * sizeof(double), cudaMemcpyDeviceToHost);
    return values;
  }
};

inline double dot(const Numbers& a, const Numbers& b) { return std::inner_product(a.begin(), a.end(), b.begin(), 0.0); }

struct Point {
  double k;
  Numbers x, state;
  Point moved(double step, const Point& along) const {
    Point result = *this;
    result.k += step * along.k;
    for (int i = 0; i < n; i++) result.x[i] += step * along.x[i], result.state[i] += step * along.state[i];
    return result;
  }
  double dot(const Point& other) const { return k * other.k + harness::dot(x, other.x) + harness::dot(state, other.state); }
};

// With several processes, each has data of its own, and `total` adds over them.
#ifndef HARNESS_RANK
#define HARNESS_RANK 0
inline double total(double value) { return value; }
#endif

inline size_t in_use() {
#ifdef __CUDACC__
  return 0;
#else
  return kerngrad::cpu::allocated_bytes;
#endif
}

// The tangent must fail as the adjoint did.
inline std::string failure(const std::string& message, int which, const Point& at) {
  Array x(at.x), state(at.state), x_d(numbers(3)), state_d(numbers(4));
  try {
    double result_d;
    run_d(which, n, at.k, 1, x.data, x_d.data, state.data, state_d.data, result_d);
  } catch (const host::Error& error) {
    return message != error.what() ? "the tangent fails otherwise: " + (error.what() + ("; " + message)) : "fails: " + message;
  }
  return "only the adjoint fails: " + message;
}

inline std::string examine(int which) {
  const double rank = HARNESS_RANK, seed = 0.7;
  const Point start{0.8, numbers(rank), numbers(1 + rank)};
  const Numbers seeds = numbers(2 + rank), zeros(n);
  const auto primal = [&](const Point& at) {
    Array x(at.x), state(at.state);
    const double result = run(which, n, at.k, x.data, state.data);
    return total(seed * result + dot(seeds, state.read()));
  };
  const auto differ = [](double a, double b, double tolerance) { return !(fabs(a - b) <= tolerance * (1 + fabs(b))); };

  std::vector<Point> gradients;
  size_t most_replayed = 0, gathered = 0;
  for (size_t budget = 1 << 20, refusals = 0; refusals == 0; budget = budget > 16384 ? 16384 : budget - (budget > 8192 ? 2048 : 512)) {
    Array x(start.x), state(start.state), x_b(zeros), state_b(seeds);
    const size_t before = in_use();
    double k_b = 0;
    host::budget = budget > 0 ? budget : 1;
    try {
      run_b(which, n, start.k, k_b, x.data, x_b.data, state.data, state_b.data, seed);
      gradients.push_back({k_b, x_b.read(), state_b.read()});
      most_replayed = std::max(most_replayed, host::report.replayed);
      gathered += host::report.gathered;
      if (host::report.peak_bytes > host::budget) return "it passes a budget of " + std::to_string(budget);
    } catch (const host::Error& error) {
      if (x.read() != start.x || state.read() != start.state || in_use() != before) return "a failure does harm";
      if (gradients.empty()) return failure(error.what(), which, start);
      if (!strstr(error.what(), "too small")) return error.what();
      if (k_b != 0 || x_b.read() != zeros || state_b.read() != seeds) return "a refusal changes the shadows";
      refusals++;
    }
    if (x.read() != start.x || state.read() != start.state) return "the adjoint changes an input";
    if (in_use() != before) return "the adjoint leaks";
#ifdef HARNESS_AMPLE
    if (budget <= HARNESS_AMPLE) break;
#endif
    if (budget == 0) break;
  }

  bool is_informative = false;
  for (const Point& along : {Point{1, zeros, zeros}, Point{0, numbers(3 + rank), zeros}, Point{0, zeros, numbers(4 + rank)}}) {
    const auto slope = [&](double h) { return (primal(start.moved(h, along)) - primal(start.moved(-h, along))) / (2 * h); };
    const double expected = (4 * slope(5e-6) - slope(1e-5)) / 3;
    Array x(start.x), state(start.state), x_d(along.x), state_d(along.state);
    double result_d;
    const double result = run_d(which, n, start.k, along.k, x.data, x_d.data, state.data, state_d.data, result_d);
    const double tangent = total(seed * result_d + dot(seeds, state_d.read()));
    if (differ(total(seed * result + dot(seeds, state.read())), primal(start), 1e-13)) return "the tangent's outputs are not the primal's";
    if (differ(tangent, expected, 1e-6)) return "the tangent is " + std::to_string(tangent) + ", not " + std::to_string(expected);
    for (const Point& gradient : gradients)
      if (const double adjoint = total(gradient.dot(along)); differ(adjoint, tangent, 1e-11))
        return "an adjoint gives " + std::to_string(adjoint) + ", not " + std::to_string(tangent);
    is_informative |= along.state[0] == 0 && fabs(expected) > 1e-5;
  }
  if (!is_informative) return "vacuous";
  return std::string(most_replayed > 0 ? "ok, with replays" : "ok") + (gathered > 0 ? ", with gathers" : "");
}

inline int examine_all(int count) {
  for (int which = 0; which < count; which++) {
    std::string verdict;
    try {
      verdict = examine(which);
    } catch (const host::Error& error) {
      verdict = std::string("only the tangent fails: ") + error.what();
    }
    if (HARNESS_RANK == 0) printf("program %d: %s\n", which, verdict.c_str()), fflush(stdout);
  }
  return 0;
}
}  // namespace harness

#ifndef HARNESS_MAIN
int main() { return harness::examine_all(HARNESS_PROGRAMS); }
#endif
