#pragma once

// What the reverse sweep has found since the loop's end.
struct Findings {
  std::pair<double, double> weight;  // Of the results.
  Numbers values_after;              // Of the state, after the window.
};

// The transpose of the tangent's limit, as the adjoint of the step at which the window starts. It reverses copies of the
// window's steps.
struct RootAdjoint {
  Window window;
  int vector_count;
  size_t first;  // Of the steps.
  std::vector<Step> steps;
  std::vector<Cells::Statement> statements;
  std::vector<Span> made;
  // Where the loop starts in the record, and whether its earlier iterations write only what the window does.
  size_t loop_step, loop_statement;
  bool covers_loop;
  std::shared_ptr<Findings> findings;

  void operator()() const {
    require_regular();
    if (window.state.count == 0) return;
    const Pool::Loan loan(record->pool, record->set_aside);
    const State& state = window.state;
    const Progress progress(state, state.values(state.values_before), std::exchange(findings->values_after, {}), window.tolerance);
    Vectors vectors(state, vector_count);
    std::map<Buffer*, Version> versions;
    Snapshots held;
    for (const auto& [buffer, touch] : window.arrays) {
      if (!touch.writes) continue;
      versions[buffer] = buffer->in_place;
      if (buffer->in_place <= first) held.push_back(buffer->save(record->pool));
    }
    Reversal reversal(*record);
    reversal.prepare(steps);
    const size_t statement = record->cells.statement_count();
    const auto go_back = [&](int from) {
      for (const Span& each : made) std::fill_n(each.cells.get(), each.count, 0.0);
      for (const Cell& each : state.before) *each = 0;
      vectors.put(from, state.after);
      record->cells.append(statements);
      reversal.reverse_again(steps);
      record->cells.reverse_until(statement);
      require_regular();
    };
    vectors.take(Limit::rest, state.before);
    Limit limit(state, vectors, vector_count, [&](int from, int to) { go_back(from), vectors.take(to, state.before); });
    if (!limit.solve(window.most_applications)) window.diverge();
    require_root(vectors.get(Limit::sum), vectors.get(Limit::rest), progress);
    // Each application has added to the gradients already.
    vectors.combine(Limit::sum, 1, Limit::given, {-1});
    go_back(Limit::sum);
    if (limit.has_vanished) vectors.combine(Limit::rest, 0);
    vectors.put(Limit::rest, state.before);
    for (const auto& [buffer, version] : versions)
      if (version <= first) buffer->bring_back(version);
    if (limit.has_vanished && covers_loop && record->cells.are_zero_from(loop_statement)) skip_earlier_iterations();
  }

  void require_regular() const {
    if (window.irregular.has_adjoints()) fail(window.differing());
  }

  // The adjoint of the state times its change is how far the outputs are from the root's. The terms may cancel by chance,
  // so their norm counts too. What stays of the adjoint goes on adding up.
  void require_root(const Numbers& sum, const Numbers& rest, const Progress& progress) const {
    double error = 0, squares = 0;
    for (size_t i = 0; i < sum.size(); i++) {
      const double term = product(sum[i], progress.change[i]);
      error += term + window.repeats * product(rest[i], progress.change[i]), squares += term * term;
    }
    const auto [size, growth] = findings->weight;
    if (!(std::fabs(error) + std::sqrt(squares) <= window.tolerance * size + progress.rounding * growth)) fail(window.stopped_early());
  }

  void skip_earlier_iterations() const {
    for (size_t i = loop_step; i + 1 < first; i++) {
      record->steps[i].adjoint = nullptr;
      for (Use& use : record->steps[i].uses) use.access &= ~(adjoint_reads | adjoint_writes);
    }
  }
};
