// The optimiser: limited-memory BFGS with a backtracking line search.
#pragma once
#include <functional>

#include "report.h"

struct Objective {
  // Infinite where there is none, such as when a flow does not converge.
  std::function<double(const Vector&)> value;
  // At the point last given to `value`.
  std::function<Vector(const Vector&)> gradient;
};

struct Search {
  double first_step;  // the largest change of a variable in the first iteration
  double orders;      // stop once the objective has fallen by this many powers of ten
  int iterations;
  size_t memory = 30;
};

struct Minimum {
  Vector x, history;

  double orders() const { return log10(history.front() / history.back()); }
};

// A step, and the change of gradient along it.
struct Secant {
  Vector s, y;
  double sy = dot(s, y);
};

// The inverse Hessian that the secants imply, times a vector.
inline Vector apply_inverse_hessian(const std::vector<Secant>& secants, Vector v) {
  Vector alphas(secants.size());
  for (size_t k = secants.size(); k--;) {
    alphas[k] = dot(secants[k].s, v) / secants[k].sy;
    v = add(std::move(v), -alphas[k], secants[k].y);
  }
  v = scaled(secants.back().sy / dot(secants.back().y, secants.back().y), v);
  for (size_t k = 0; k < secants.size(); k++) {
    double beta = dot(secants[k].y, v) / secants[k].sy;
    v = add(std::move(v), alphas[k] - beta, secants[k].s);
  }
  return v;
}

inline Minimum minimise(const Objective& objective, const Vector& start, Search search) {
  Minimum best{start, {objective.value(start)}};
  Vector gradient = objective.gradient(start);
  std::vector<Secant> secants;
  for (int iteration = 1, shown = 1; iteration <= search.iterations && best.orders() < search.orders; iteration++) {
    Vector step = secants.empty() ? scaled(-search.first_step / largest(gradient), gradient)
                                  : scaled(-1, apply_inverse_hessian(secants, gradient));
    Vector x;
    double value;
    for (int cuts = 0;; cuts++, step = scaled(0.3, step)) {
      if (cuts == 20) return best;
      value = objective.value(x = add(best.x, 1, step));
      if (value <= best.history.back() + 1e-4 * dot(gradient, step)) break;
    }
    Vector next_gradient = objective.gradient(x);
    Secant secant{step, add(next_gradient, -1, gradient)};
    if (secant.sy > 0) secants.push_back(secant);
    if (secants.size() > search.memory) secants.erase(secants.begin());
    best.x = x, gradient = next_gradient;
    best.history.push_back(value);
    if (iteration < shown) continue;
    printf("  iteration %4d: objective %.3e\n", iteration, value);
    shown += 1 + iteration / 4;
  }
  return best;
}
