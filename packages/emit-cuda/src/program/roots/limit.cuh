#pragma once

// For a linear map M and a vector w, finds the `rest` that M leaves of w in the end, and the `sum` of M^k (w - rest) over
// all k. A contraction leaves nothing, but conjugate gradients never forget their start. This is restarted GMRES on
// (I - M) rest = 0, so M itself need not converge.
class Limit {
 public:
  // The numbers of the vectors. `given` is the total of all that M was applied to.
  enum : int { weights, given, sum, rest, basis };
  static constexpr int least_vectors = basis + 11, most_vectors = basis + 101;

  // `map` applies M to one vector, and stores the result in another. `rest` starts as w.
  Limit(const State& of, Vectors& in, int count, std::function<void(int, int)> map)
      : state(of), vectors(in), length(count - basis - 1), map(std::move(map)) {}

  // Nothing is left.
  bool has_vanished = false;

  // By default it goes on to the rounding errors.
  bool solve(size_t most_applications, double accuracy = 0) {
    vectors.combine(given, 0), vectors.combine(sum, 0);
    if (!choose_weights()) return false;
    const double tolerance = (std::max)(accuracy, state.has_floats ? 4e-6 : 1e-13);
    const double acceptable = (std::max)(100 * accuracy, state.has_floats ? 1e-4 : 1e-9);
    const double start = norm(rest);
    for (double previous = INFINITY;;) {
      const double size = norm(rest);
      if ((has_vanished = size <= tolerance * start)) return true;
      apply_difference(rest, basis);
      const double residual = norm(basis);
      if (!std::isfinite(residual)) return false;
      if (residual <= tolerance * size || residual > previous / 2) {
        vectors.combine(sum, 1, rest, {-share_of_rest});
        return residual <= acceptable * size || eased_norm(basis) <= acceptable * size;
      }
      // What is left then shrinks slowly, and must not pass for what stays.
      if (applications >= most_applications) return false;
      const double target = (std::min)(residual / 10, tolerance * (std::max)(size / 2, start / 1000));
      // A cycle that believes it is done, and then is not, has met the rounding errors.
      previous = cycle(residual, target) ? residual : INFINITY;
    }
  }

 private:
  const State& state;
  Vectors& vectors;
  const int length;
  const std::function<void(int, int)> map;
  size_t applications = 0;
  Numbers scales;  // Of the parts.
  // How many times `sum` holds what is left of w in the end.
  double share_of_rest = 0;

  double norm(int of) { return std::sqrt(vectors.dots(of, 1, of, weights)[0]); }

  void apply(int from, int to) {
    vectors.combine(given, 1, from, {1});
    map(from, to), applications++;
  }
  void apply_difference(int from, int to) { apply(from, to), vectors.combine(to, -1, from, {1}); }

  // The parts of a state can differ by many orders of magnitude. Each is weighed by the largest that it gets in a few
  // applications, unless it may be mere rounding beside another. The last is to noise, as w may be special.
  bool choose_weights() {
    scales = vectors.sizes(rest);
    for (int i = 0; i < 4; i++) {
      if (i == 3) vectors.scatter(basis, scales);
      apply(i == 0 ? rest : basis, basis);
      const Numbers sizes = vectors.sizes(basis);
      if (!std::all_of(sizes.begin(), sizes.end(), [](double each) { return std::isfinite(each); })) return false;
      for (size_t k = 0; k < sizes.size(); k++) scales[k] = (std::max)(scales[k], sizes[k]);
    }
    double smallest = INFINITY, rounding = 0;
    for (size_t k = 0; k < scales.size(); k++) {
      if (scales[k] > 0) smallest = (std::min)(smallest, scales[k]);
      if (state.parts[k].is_array) rounding = (std::max)(rounding, scales[k] * (state.has_floats ? 1e-4 : 1e-12));
    }
    Numbers inverse_squares;
    for (size_t k = 0; k < scales.size(); k++) {
      scales[k] = (std::max)({scales[k] > 0 ? scales[k] : smallest, state.parts[k].is_array ? rounding : 0, 1e-150});
      inverse_squares.push_back(1 / (scales[k] * scales[k]));
    }
    vectors.fill(weights, inverse_squares);
    return true;
  }

  // A part that is a small difference of large arrays has their rounding errors, so it may be a hundred times less accurate.
  double eased_norm(int of) {
    double largest = 0, total = 0;
    for (size_t k = 0; k < scales.size(); k++) largest = (std::max)(largest, state.parts[k].is_array ? scales[k] : 0);
    const Numbers sizes = vectors.sizes(of);
    for (size_t k = 0; k < sizes.size(); k++) total = std::hypot(total, sizes[k] / std::clamp(1e-2 * largest, scales[k], 100 * scales[k]));
    return total;
  }

  // The basis starts with the residual. Says whether the estimate of the next one met the target.
  bool cycle(double residual, double target) {
    std::vector<Numbers> columns, triangle;
    std::vector<std::pair<double, double>> rotations;
    Numbers right{residual};
    vectors.combine(basis, 1 / residual);
    for (int j = 0; j < length && std::fabs(right.back()) > target; j++) {
      columns.push_back(extend_basis(j));
      Numbers column = columns.back();
      const auto rotate = [&](Numbers& v, int i) {
        const auto [cosine, sine] = rotations[i];
        const double upper = v[i], lower = v[i + 1];
        v[i] = cosine * upper + sine * lower, v[i + 1] = cosine * lower - sine * upper;
      };
      for (int i = 0; i < j; i++) rotate(column, i);
      const double size = std::hypot(column[j], column[j + 1]);
      rotations.emplace_back(column[j] / size, column[j + 1] / size);
      right.push_back(0), rotate(right, j), rotate(column, j);
      triangle.push_back(column);
    }
    Numbers step(right.begin(), right.end() - 1);
    for (size_t j = step.size(); j-- > 0;) {
      step[j] /= triangle[j][j];
      for (size_t i = 0; i < j; i++) step[i] -= step[j] * triangle[j][i];
    }
    // What I - M maps to the step, in terms of `rest` and the basis.
    Numbers source = step;
    for (size_t j = source.size(); j-- > 1;) {
      source[j] /= columns[j - 1][j];
      for (size_t i = 0; i < j; i++) source[i] -= source[j] * columns[j - 1][i];
    }
    share_of_rest += source[0] /= residual;
    vectors.combine(sum, 1, rest, source);
    vectors.combine(rest, 1, basis, negated(step));
    return std::fabs(right.back()) <= target;
  }

  // One step of Arnoldi's process. It orthogonalises twice, since once loses accuracy.
  Numbers extend_basis(int j) {
    const int next = basis + j + 1;
    Numbers column(j + 2);
    apply_difference(next - 1, next);
    for (int pass = 0; pass < 2; pass++) {
      const Numbers shares = vectors.dots(basis, j + 1, next, weights);
      for (int i = 0; i <= j; i++) column[i] += shares[i];
      vectors.combine(next, 1, basis, negated(shares));
    }
    if ((column[j + 1] = norm(next)) > 0) vectors.combine(next, 1 / column[j + 1]);
    return column;
  }

  static Numbers negated(Numbers numbers) {
    for (double& each : numbers) each = -each;
    return numbers;
  }
};
