// Checks of derivatives against central differences and against one another.
#pragma once
#include "map.cuh"
#include "minimise.h"

// The derivative of the vector f(x) along a direction, to fourth order in the step.
template <class Function>
Vector differences(Function f, const Vector& x, const Vector& direction, double step) {
  auto central = [&](double h) { return scaled(0.5 / h, add(f(add(x, h, direction)), -1, f(add(x, -h, direction)))); };
  return add(scaled(4.0 / 3, central(step)), -1.0 / 3, central(2 * step));
}

// In a random direction, compares a map's tangent with differences, and its adjoint with its tangent.
inline void verify(Report& report, const std::string& name, Map& map, const Vector& x, double step) {
  Vector direction = random_vector(map.inputs), tangent = map.tangents(x, {direction})[0];
  Vector differenced = differences([&](const Vector& at) { return map.evaluate(at); }, x, direction, step);
  report.at_most(name + ", tangent against differences", relative_error(tangent, differenced), 1e-8);

  // The seed has the tangent's signs, so that the products do not cancel.
  Vector seed = random_vector(map.outputs);
  for (size_t i = 0; i < seed.size(); i++) seed[i] = copysign(seed[i], tangent[i]);
  report.at_most(name + ", dot test", fabs(dot(map.adjoint(x, seed), direction) / dot(seed, tangent) - 1), 1e-13);
}

// Compares an objective's gradient with differences, in a few random directions.
inline void verify_gradient(Report& report, const Objective& objective, const Vector& x, double step) {
  objective.value(x);
  Vector gradient = objective.gradient(x), slopes, differenced;
  for (int trial = 0; trial < 3; trial++) {
    Vector direction = random_vector(x.size());
    slopes.push_back(dot(gradient, direction));
    differenced.push_back(
        differences([&](const Vector& at) { return Vector{objective.value(at)}; }, x, direction, step)[0]);
  }
  report.at_most("gradient against differences", relative_error(slopes, differenced), 1e-7);
}
