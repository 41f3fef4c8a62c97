// A function from one vector to another, made of kernel launches. Its tangent launches each kernel's `_d` in the same
// order, and its adjoint each `_b` in reverse.
#pragma once
#include <functional>
#include <optional>
#include <tuple>

#include "device.cuh"

// The tangents are generated with `--width 4`. Include them before this header.
constexpr int kWidth = 4;

#define WITH_DERIVATIVES(kernel) kernel, kernel##_d_w4, kernel##_b

// An active array: a range of a chain's memory. One launch may write an element, and later ones may read it.
struct Field {
  int first, size;

  Field part(int offset, int count) const { return {first + offset, count}; }
};

class Chain {
 public:
  const Field input, output;

  Chain(int inputs, int outputs) : input{0, inputs}, output{inputs, outputs}, size(inputs + outputs) {}

  Field field(int count) {
    size += count;
    return {size - count, count};
  }

  // Appends a launch. Each Field among the arguments becomes a pointer, which its shadow follows in a derivative.
  template <class Primal, class Tangent, class Adjoint, class... Argument>
  void then(Primal primal, Tangent tangent, Adjoint adjoint, int threads, Argument... arguments) {
    auto bind = [=](auto kernel, auto expand) -> std::function<void()> {
      return [=] {
        std::apply([=](auto... all) { launch(kernel, threads, all...); }, std::tuple_cat(pass(arguments, expand)...));
      };
    };
    auto value = [this](Field f) { return memory->values + f.first; };
    auto tangents = [this](Field f) { return kerngrad::spaced<kWidth>(memory->tangents + f.first, size); };
    steps.push_back({
        bind(primal, [=](Field f) { return std::tuple(value(f)); }),
        bind(tangent, [=](Field f) { return std::tuple(value(f), tangents(f)); }),
        bind(adjoint, [=](Field f) { return std::tuple(value(f), memory->adjoints + f.first); }),
    });
  }

  Vector evaluate(const Vector& x) {
    start(x);
    for (Step& step : steps) step.primal();
    return read(output);
  }

  // A field's values at the last input.
  Vector read(Field f) const { return memory->values.read(f.first, f.size); }

  // The Jacobian at x times each direction, kWidth of them a launch.
  std::vector<Vector> tangents(const Vector& x, const std::vector<Vector>& directions) {
    std::vector<Vector> results;
    for (size_t first = 0; first < directions.size(); first += kWidth) {
      int count = std::min<int>(kWidth, directions.size() - first);
      start(x);
      memory->tangents.clear();
      for (int k = 0; k < count; k++) memory->tangents.write(directions[first + k], k * size);
      for (Step& step : steps) step.tangent();
      for (int k = 0; k < count; k++) results.push_back(memory->tangents.read(k * size + output.first, output.size));
    }
    return results;
  }

  // The transposed Jacobian at x times a seed.
  Vector adjoint(const Vector& x, const Vector& seed) {
    evaluate(x);
    memory->adjoints.clear();
    memory->adjoints.write(seed, output.first);
    for (auto step = steps.rbegin(); step != steps.rend(); ++step) step->adjoint();
    return memory->adjoints.read(input.first, input.size);
  }

 private:
  struct Step {
    std::function<void()> primal, tangent, adjoint;
  };
  struct Memory {
    DeviceArray<double> values, tangents, adjoints;
    explicit Memory(int size) : values(size), tangents(kWidth * size), adjoints(size) {}
  };

  int size;
  std::vector<Step> steps;
  std::optional<Memory> memory;

  template <class Argument, class Expand>
  static auto pass(Argument argument, Expand expand) {
    if constexpr (std::is_same_v<Argument, Field>) return expand(argument);
    else return std::tuple(argument);
  }

  void start(const Vector& x) {
    if (!memory) memory.emplace(size);
    memory->values.clear();
    memory->values.write(x);
  }
};
