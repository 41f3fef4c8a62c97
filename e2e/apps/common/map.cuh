// A function from one vector to another: a host function that launches kernels, with its generated companions.
#pragma once
#include <functional>

#include "device.cuh"

#define WITH_COMPANIONS(function) function, function##_d, function##_b

class Map {
 public:
  const int inputs, outputs;

  // The function takes the model, the input and the output, which starts as zeros.
  template <class Model, class Primal, class Tangent, class Adjoint>
  Map(int inputs, int outputs, Model& model, Primal f, Tangent f_d, Adjoint f_b)
      : inputs(inputs),
        outputs(outputs),
        run_primal([=, &model] { f(model, in, out); }),
        run_tangent([=, &model] { f_d(model, in, in_shadow, out, out_shadow); }),
        run_adjoint([=, &model] { f_b(model, in, in_shadow, out, out_shadow); }) {}

  Vector evaluate(const Vector& x) {
    start(x);
    run_primal();
    return out.read();
  }

  // The Jacobian at x times each direction.
  std::vector<Vector> tangents(const Vector& x, const std::vector<Vector>& directions) {
    std::vector<Vector> results;
    for (const Vector& direction : directions) {
      start(x), in_shadow.write(direction), out_shadow.clear();
      run_tangent();
      results.push_back(out_shadow.read());
    }
    return results;
  }

  // The transposed Jacobian at x times a seed.
  Vector adjoint(const Vector& x, const Vector& seed) {
    start(x), in_shadow.clear(), out_shadow.write(seed);
    run_adjoint();
    return in_shadow.read();
  }

 private:
  DeviceArray<double> in{size_t(inputs)}, in_shadow{size_t(inputs)}, out{size_t(outputs)}, out_shadow{size_t(outputs)};
  std::function<void()> run_primal, run_tangent, run_adjoint;

  void start(const Vector& x) { in.write(x), out.clear(); }
};
