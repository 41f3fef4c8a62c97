#pragma once

// Goes on from the tangent that the window began with, and then runs all from there again. What has no root's derivative
// gets a NaN, which is an error only if it reaches an output: a residual never converges, by its own measure.
class RootTangent {
 public:
  RootTangent(const Window& of, const Iterations& iterations, size_t first, size_t end)
      : window(of), state(of.state), last(iterations.last), first(first), end(end),
        results(iterations, of.irregular.targets, of.tolerance) {}

  void settle() {
    if (state.count > 0) solve();
    if (window.irregular.targets.empty()) return;
    if (state.count == 0) restore_shadows(), run_until(last.size());
    window.irregular.spoil_tangents();
    record->doubts.insert(window.differing());
  }

 private:
  const Window& window;
  const State& state;
  const std::deque<Iteration>& last;
  const size_t first, end;
  const Results results;

  // M alone is what the iterations do while p is zero.
  struct Unforced {
    std::map<Buffer*, char*> shadows;
    std::map<double*, double> tangents;
    std::optional<Snapshot> zeros;

    Unforced(const std::deque<Iteration>& last, size_t first) {
      size_t longest = 1;
      for (size_t i = first; i < last.size(); i++) {
        for (const auto& [buffer, touch] : last[i].arrays)
          if (buffer->shadow && !last[first].saved.count(buffer)) shadows[buffer] = buffer->shadow, longest = (std::max)(longest, buffer->bytes);
        for (const Span& part : last[i].read)
          for (double* cell = part.cells.get(); cell < part.cells.get() + part.count; cell++) tangents.emplace(cell, *cell);
      }
      clear(zeros.emplace(record->pool, longest).data, longest);
      for (const auto& each : shadows) each.first->shadow = zeros->data;
      start_afresh(last[first]);
    }
    Unforced(const Unforced&) = delete;
    ~Unforced() {
      for (const auto& [buffer, shadow] : shadows) buffer->shadow = shadow;
      for (const auto& [cell, tangent] : tangents) *cell = tangent;
    }

    void start_afresh(const Iteration& start) const {
      for (const auto& each : tangents) *each.first = 0;
      for (const auto& each : start.saved)
        if (each.first->shadow) clear(each.first->shadow, each.first->bytes);
    }
  };

  void restore_values() const {
    for (const auto& [buffer, saved] : last[first].saved) copy_within_device(buffer->start, saved.primal->data, buffer->bytes);
  }

  void restore_shadows() const {
    for (const auto& [buffer, saved] : last[first].saved) {
      if (saved.shadow) copy_within_device(buffer->shadow, saved.shadow->data, buffer->bytes);
      else if (buffer->shadow) clear(buffer->shadow, buffer->bytes);
    }
    window.irregular.spoil_tangents();
  }

  void run_until(size_t until) const {
    restore_values();
    for (size_t i = first; i < until; i++)
      for (const Action& each : last[i].actions) each();
  }

  void solve() {
    size_t free_bytes = 0, total_bytes = 0;
    check(cudaMemGetInfo(&free_bytes, &total_bytes), "cudaMemGetInfo");
    const int count = window.vectors_within(budget > 0 ? budget : free_bytes / 2), start = count;
    Vectors vectors(state, count + 1);
    restore_values(), restore_shadows();
    const Numbers values = state.values(state.values_before);
    Numbers tangents = state.derivatives(state.before);
    run_until(end);
    const Progress progress(state, values, state.values(state.values_after), window.tolerance);
    const Numbers next = state.derivatives(state.after);
    if (has_nan(next) && !window.irregular.targets.empty()) fail(window.differing());
    if (has_nan(next) && !record->doubts.empty()) record->fail_on_doubts();
    // An earlier loop may have spoiled what these iterations only overwrite.
    std::replace_if(tangents.begin(), tangents.end(), [](double each) { return std::isnan(each); }, 0.0);
    vectors.set(start, tangents), vectors.set(Limit::rest, next), vectors.combine(Limit::rest, 1, start, {-1});

    Numbers errors;
    {
      const Unforced unforced(last, first);
      const auto find_limit = [&](double accuracy) {
        Limit limit(state, vectors, count, [&](int from, int to) { vectors.put(from, state.before), run_until(end), vectors.take(to, state.after); });
        if (!limit.solve(window.most_applications, accuracy)) window.diverge();
      };
      find_limit(0);
      vectors.combine(start, 1, Limit::sum, {1});
      // Newton's step from the state to the root is the same limit. What stays of the change goes on adding up.
      vectors.set(Limit::rest, progress.change), find_limit(1e-9);
      vectors.combine(Limit::sum, 1, Limit::rest, {window.repeats});
      unforced.start_afresh(last[first]), vectors.put(Limit::sum, state.before), run_until(last.size());
      errors = results.state.derivatives(results.state.after);
    }
    restore_shadows(), vectors.put(start, state.before), run_until(last.size());
    spoil_unconverged(errors, progress.rounding);
  }

  void spoil_unconverged(const Numbers& errors, double rounding) const {
    const State& left = results.state;
    for (size_t k = 0; k < left.parts.size(); k++) {
      const State::Part& part = left.parts[k];
      if (part.size_in(errors) <= window.tolerance * results.scales[k] + rounding) continue;
      if (k < left.arrays.size()) spoil(*left.arrays[k].buffer);
      else for (size_t i = 0; i < part.count; i++) *left.after[part.first + i + left.after.size() - left.count] = NAN;
      record->doubts.insert(window.stopped_early());
    }
  }
};
