// Steady problems: finds the state at which a residual is zero, and the derivatives of outputs there by the design.
#pragma once
#include "block_lu.h"
#include "map.cuh"
#include "minimise.h"

// Gives cells one colour only if no residual depends on two of them.
inline std::vector<int> colour_cells(const Graph& graph) {
  std::vector<int> colours(graph.size(), -1);
  for (size_t cell = 0; cell < graph.size(); cell++) {
    auto is_taken = [&](int colour) {
      for (int row : graph[cell])
        for (int other : graph[row])
          if (colours[other] == colour) return true;
      return false;
    };
    int colour = 0;
    while (is_taken(colour)) colour++;
    colours[cell] = colour;
  }
  return colours;
}

// The map maps [state, design] to [residual, outputs]. Each cell has B unknowns, whose size is about 1.
template <int B>
class Steady {
 public:
  Vector state, design;

  Steady(Map& map, const Graph& graph, const Vector& guess, const Vector& design)
      : state(guess), design(design), map(map), graph(graph), colours(colour_cells(graph)), lu(graph) {}

  int colour_count() const { return 1 + *std::max_element(colours.begin(), colours.end()); }
  Vector outputs() { return tail(map.evaluate(input()), unknowns()); }

  // From a rough guess: implicit steps in pseudo-time, which grow until they are Newton's.
  void march() {
    double step = 1;
    for (int iteration = 1; iteration <= 100; iteration++) {
      factor(1 / step);
      Vector change = lu.solve(residual());
      double size = largest(change);
      printf("  step %2d: pseudo-time step %7.2g, change %7.2g\n", iteration, step, size);
      if (!isfinite(size)) break;
      apply(change);
      if (size < 1e-3 && step > 1e3 && converge()) return;
      step *= fmax(0.8, fmin(10, 1.5 * kLargestChange / size));
    }
    fail("the pseudo-time steps reach no steady state");
  }

  struct Adjoint {
    Vector multipliers, gradient;
  };

  // One output's gradient, from one transposed solve.
  Adjoint adjoint(int output) {
    Vector seed(map.outputs), input_b;
    seed[unknowns() + output] = 1;
    refine([&] {
      input_b = map.adjoint(input(), seed);
      Vector change = lu.solve_transposed(head(input_b, unknowns()));
      seed = add(seed, -1, change);
      return largest(change) / largest(seed);
    });
    return {head(seed, unknowns()), tail(input_b, unknowns())};
  }

  // For each design parameter, the derivatives of all outputs, from one solve each.
  std::vector<Vector> tangents() {
    std::vector<Vector> directions(design.size(), Vector(map.inputs)), results;
    for (size_t k = 0; k < design.size(); k++) directions[k][unknowns() + k] = 1;
    refine([&] {
      results = map.tangents(input(), directions);
      Vector sizes;
      for (size_t k = 0; k < design.size(); k++) {
        Vector change = lu.solve(head(results[k], unknowns()));
        directions[k] = add(directions[k], -1, change);
        sizes.push_back(largest(change) / largest(directions[k]));
      }
      return largest(sizes);
    });
    for (Vector& result : results) result = tail(result, unknowns());
    return results;
  }

  // The outputs for another design, converged from the last one's state. They are infinite if that fails.
  Vector move_to(const Vector& new_design) {
    Vector old_design = std::exchange(design, new_design), old_state = state;
    if (converge()) return outputs();
    design = old_design, state = old_state;
    factor(0);
    return Vector(map.outputs - unknowns(), INFINITY);
  }

  // The first output, as a function of the design.
  Objective objective() {
    return {[this](const Vector& x) { return move_to(x)[0]; }, [this](const Vector&) { return adjoint(0).gradient; }};
  }

 private:
  static constexpr double kLargestChange = 0.3;
  // A change that has stopped falling is rounding error if it is below this.
  static constexpr double kRounding = 1e-11;
  Map& map;
  Graph graph;
  std::vector<int> colours;
  BlockLu<B> lu;

  int unknowns() const { return state.size(); }
  Vector input() const { return join(state, design); }
  Vector residual() { return head(map.evaluate(input()), unknowns()); }

  // Subtracts a change, shortened in each cell where it is large.
  void apply(const Vector& change) {
    for (int first = 0; first < unknowns(); first += B) {
      double size = kLargestChange;
      for (int i = first; i < first + B; i++) size = fmax(size, fabs(change[i]));
      for (int i = first; i < first + B; i++) state[i] -= kLargestChange / size * change[i];
    }
  }

  // Assembles the Jacobian from one tangent for each colour and unknown, adds to its diagonal, and factors it.
  void factor(double shift) {
    std::vector<Vector> directions(B * colour_count(), Vector(map.inputs));
    for (int i = 0; i < unknowns(); i++) directions[B * colours[i / B] + i % B][i] = 1;
    std::vector<Vector> columns = map.tangents(input(), directions);
    BlockMatrix<B> jacobian(graph.size());
    for (int row = 0; row < int(graph.size()); row++) {
      for (int cell : graph[row]) {
        Block<B>& block = jacobian[row].emplace_back();
        for (int i = 0; i < B; i++)
          for (int j = 0; j < B; j++) block.a[i][j] = columns[B * colours[cell] + j][B * row + i];
        if (cell != row) continue;
        double trace = 0;
        for (int i = 0; i < B; i++) trace += fabs(block.a[i][i]);
        for (int i = 0; i < B; i++) block.a[i][i] += shift * trace / B;
      }
    }
    lu.factor(jacobian);
  }

  // Newton's method from a nearby state, to rounding error. The factors are kept for as long as they serve.
  bool converge() {
    double before = INFINITY;
    for (int factorisations = 0; factorisations < 12;) {
      Vector change = lu.solve(residual());
      double size = largest(change);
      if (!isfinite(size)) return false;
      if (size < 0.5 * before) {
        apply(change);
        before = size;
      } else if (size < kRounding) {
        return true;
      } else {
        factor(0), factorisations++;
        before = INFINITY;
      }
    }
    return false;
  }

  // Iterative refinement: repeats a correction, which returns its relative size, until that stops falling. The
  // factors only set the pace. What is solved is the equation of the generated kernels.
  template <class Correct>
  void refine(Correct correct) {
    bool fresh = false;
    for (double before = INFINITY;;) {
      double size = correct();
      bool falling = size < 0.5 * before;
      before = size;
      if (falling) continue;
      if (size < kRounding) return;
      if (fresh) fail("a linear solve does not converge");
      factor(0);
      fresh = true, before = INFINITY;
    }
  }
};
