// The linear solver: a sparse LU factorisation of B x B blocks, in minimum-degree order. It pivots only within blocks.
#pragma once
#include <algorithm>
#include <iterator>
#include <utility>

#include "vector.h"

// For each cell, the cells that it is coupled to, itself included. It must be symmetric.
using Graph = std::vector<std::vector<int>>;

template <int B>
struct Block {
  double a[B][B] = {};

  void subtract_product(const Block left, const Block right) {
    for (int i = 0; i < B; i++)
      for (int k = 0; k < B; k++)
        for (int j = 0; j < B; j++) a[i][j] -= left.a[i][k] * right.a[k][j];
  }

  // y -= this * x, or its transpose.
  void subtract_from(double* y, const double* x, bool transposed) const {
    for (int i = 0; i < B; i++)
      for (int j = 0; j < B; j++) y[i] -= (transposed ? a[j][i] : a[i][j]) * x[j];
  }

  // By Gauss-Jordan elimination.
  Block negated_inverse() const {
    Block m = *this, inverse;
    for (int i = 0; i < B; i++) inverse.a[i][i] = -1;
    for (int k = 0; k < B; k++) {
      int best = k;
      for (int i = k; i < B; i++)
        if (fabs(m.a[i][k]) > fabs(m.a[best][k])) best = i;
      std::swap(m.a[k], m.a[best]), std::swap(inverse.a[k], inverse.a[best]);
      double pivot = m.a[k][k];
      for (int j = 0; j < B; j++) m.a[k][j] /= pivot, inverse.a[k][j] /= pivot;
      for (int i = 0; i < B; i++) {
        double factor = i == k ? 0 : m.a[i][k];
        for (int j = 0; j < B; j++) m.a[i][j] -= factor * m.a[k][j], inverse.a[i][j] -= factor * inverse.a[k][j];
      }
    }
    return inverse;
  }
};

// matrix[row][k] is the block in column graph[row][k].
template <int B>
using BlockMatrix = std::vector<std::vector<Block<B>>>;

template <int B>
class BlockLu {
 public:
  // Always eliminates the cell with the fewest neighbours, which then all become neighbours of one another.
  explicit BlockLu(const Graph& graph) : graph(graph), rows(graph.size()) {
    Graph left = graph;
    for (auto& cells : left) std::sort(cells.begin(), cells.end());
    while (order.size() < graph.size()) {
      int next = -1;
      for (size_t cell = 0; cell < left.size(); cell++)
        if (!left[cell].empty() && (next < 0 || left[cell].size() < left[next].size())) next = cell;
      std::vector<int>& clique = rows[next].later;
      clique.swap(left[next]);
      clique.erase(std::find(clique.begin(), clique.end(), next));
      for (int cell : clique) {
        std::vector<int> both;
        std::set_union(left[cell].begin(), left[cell].end(), clique.begin(), clique.end(), std::back_inserter(both));
        both.erase(std::find(both.begin(), both.end(), next));
        left[cell].swap(both);
        rows[cell].earlier.push_back(next);
      }
      order.push_back(next);
    }
  }

  void factor(const BlockMatrix<B>& matrix) {
    std::vector<Block<B>> dense(rows.size());
    auto take = [&](int column) { return std::exchange(dense[column], {}); };
    for (int cell : order) {
      Row& row = rows[cell];
      row.lower.clear(), row.upper.clear();
      for (size_t k = 0; k < graph[cell].size(); k++) dense[graph[cell][k]] = matrix[cell][k];
      for (int column : row.earlier) {
        const Row& above = rows[column];
        Block<B> multiplier;
        multiplier.subtract_product(take(column), above.negated_inverse);
        for (size_t k = 0; k < above.later.size(); k++)
          dense[above.later[k]].subtract_product(multiplier, above.upper[k]);
        row.lower.push_back(multiplier);
      }
      row.negated_inverse = take(cell).negated_inverse();
      for (int column : row.later) row.upper.push_back(take(column));
    }
  }

  Vector solve(Vector x) const {
    for (int cell : order) {
      const Row& row = rows[cell];
      for (size_t k = 0; k < row.earlier.size(); k++)
        row.lower[k].subtract_from(&x[B * cell], &x[B * row.earlier[k]], false);
    }
    for (auto cell = order.rbegin(); cell != order.rend(); ++cell) {
      const Row& row = rows[*cell];
      for (size_t k = 0; k < row.later.size(); k++)
        row.upper[k].subtract_from(&x[B * *cell], &x[B * row.later[k]], false);
      row.divide(&x[B * *cell], false);
    }
    return x;
  }

  Vector solve_transposed(Vector x) const {
    for (int cell : order) {
      const Row& row = rows[cell];
      row.divide(&x[B * cell], true);
      for (size_t k = 0; k < row.later.size(); k++)
        row.upper[k].subtract_from(&x[B * row.later[k]], &x[B * cell], true);
    }
    for (auto cell = order.rbegin(); cell != order.rend(); ++cell) {
      const Row& row = rows[*cell];
      for (size_t k = 0; k < row.earlier.size(); k++)
        row.lower[k].subtract_from(&x[B * row.earlier[k]], &x[B * *cell], true);
    }
    return x;
  }

 private:
  // A row of L and U: their blocks in the columns that are eliminated earlier and later, and the diagonal.
  struct Row {
    std::vector<int> earlier, later;
    std::vector<Block<B>> lower, upper;
    Block<B> negated_inverse;

    void divide(double* x, bool transposed) const {
      double quotient[B] = {};
      negated_inverse.subtract_from(quotient, x, transposed);
      std::copy(quotient, quotient + B, x);
    }
  };

  Graph graph;
  std::vector<Row> rows;
  std::vector<int> order;
};
