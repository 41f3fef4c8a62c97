#pragma once

// A few of the last iterations of a loop that finds a root. They map the tangent z of their state to M z + B p, where p is
// that of all else. The root's derivative is what z would become if they went on for ever.
struct Window {
  std::string name;
  State state;
  std::map<Buffer*, Iteration::Touch> arrays;
  size_t most_applications;

  Window(const std::string& place, const std::deque<Iteration>& last, size_t first, size_t end)
      : name(place), most_applications(1000 + 10 * last.back().number) {
    std::map<const char*, Cell> taken, left;
    for (size_t i = first; i < end; i++) {
      for (const auto& [buffer, touch] : last[i].arrays) {
        Iteration::Touch& all = arrays.insert({buffer, touch}).first->second;
        all.writes |= touch.writes, all.varies |= touch.varies;
      }
      for (const auto& each : last[i].taken)
        if (!left.count(each.first)) taken.insert(each);
      for (const auto& [address, cell] : last[i].left) left[address] = cell;
    }
    for (const auto& [buffer, touch] : arrays) {
      if (!touch.reads_old || !touch.writes || !touch.varies || !buffer->shadow) continue;
      if (buffer->number_size <= 0) fail(name + " carries an array that is not all floats or all doubles");
      state.add(*buffer);
    }
    std::map<const char*, std::pair<Cell, Cell>> numbers;
    for (const auto& [address, cell] : taken)
      if (left.count(address)) numbers[address] = {cell, left[address]};
    state.add(numbers);
  }

  // As many as a quarter of this room holds, within bounds.
  int vectors_within(size_t room) const {
    const size_t useful = (std::min)(size_t(Limit::most_vectors), Limit::basis + 2 + state.count);
    return int((std::min)(useful, (std::max)(size_t(Limit::least_vectors), room / 4 / Vectors::bytes_for(state, 1))));
  }

  [[noreturn]] void diverge() const {
    fail("the derivative of " + name + " does not converge. Its last iterations must be one map, with a regular root.");
  }
};

// Goes on from the tangent that the window began with, and then runs all from there again.
inline void settle_tangents(const Window& window, const std::deque<Iteration>& last, size_t first, size_t end) {
  const State& state = window.state;
  const auto run_from_start = [&](size_t until) {
    for (const auto& [buffer, saved] : last[first].saved) copy_within_device(buffer->start, saved.primal->data, buffer->bytes);
    for (size_t i = first; i < until; i++)
      for (const Action& each : last[i].actions) each();
  };
  const auto restore_shadows = [&] {
    for (const auto& [buffer, saved] : last[first].saved) {
      if (saved.shadow) copy_within_device(buffer->shadow, saved.shadow->data, buffer->bytes);
      else if (buffer->shadow) clear(buffer->shadow, buffer->bytes);
    }
  };
  size_t free_bytes = 0, total_bytes = 0, longest = 1;
  check(cudaMemGetInfo(&free_bytes, &total_bytes), "cudaMemGetInfo");
  const int count = window.vectors_within(budget > 0 ? budget : free_bytes / 2);
  Vectors vectors(state, count + 1);
  const int start = count;
  restore_shadows(), vectors.take(start, state.before);
  run_from_start(end), vectors.take(Limit::rest, state.after);
  vectors.combine(Limit::rest, 1, start, {-1});

  // M alone is what they do while p is zero.
  std::map<Buffer*, char*> shadows;
  std::map<double*, double> tangents;
  for (const auto& [buffer, touch] : window.arrays)
    if (!touch.writes && buffer->shadow) shadows[buffer] = buffer->shadow, longest = (std::max)(longest, buffer->bytes);
  const Snapshot zeros(record->pool, longest);
  clear(zeros.data, longest);
  for (const auto& each : shadows) each.first->shadow = zeros.data;
  for (size_t i = first; i < end; i++)
    for (const Span& part : last[i].read)
      for (double* cell = part.cells.get(); cell < part.cells.get() + part.count; cell++) tangents.emplace(cell, std::exchange(*cell, 0));
  Limit limit(state, vectors, count, [&](int from, int to) {
    vectors.put(from, state.before), run_from_start(end), vectors.take(to, state.after);
  });
  const bool is_solved = limit.solve(window.most_applications);
  for (const auto& [buffer, shadow] : shadows) buffer->shadow = shadow;
  for (const auto& [cell, tangent] : tangents) *cell = tangent;
  if (!is_solved) window.diverge();

  vectors.combine(start, 1, Limit::sum, {1});
  restore_shadows(), vectors.put(start, state.before);
  run_from_start(last.size());
}

// The transpose of that, as the adjoint of the step at which the window starts. It reverses copies of the window's steps.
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

  void operator()() const {
    const Pool::Loan loan(record->pool, record->set_aside);
    const State& state = window.state;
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
    };
    vectors.take(Limit::rest, state.before);
    Limit limit(state, vectors, vector_count, [&](int from, int to) { go_back(from), vectors.take(to, state.before); });
    if (!limit.solve(window.most_applications)) window.diverge();
    // Each application has added to the gradients already.
    vectors.combine(Limit::sum, 1, Limit::given, {-1});
    go_back(Limit::sum);
    if (limit.has_vanished) vectors.combine(Limit::rest, 0);
    vectors.put(Limit::rest, state.before);
    for (const auto& [buffer, version] : versions)
      if (version <= first) buffer->bring_back(version);
    if (limit.has_vanished && covers_loop && record->cells.are_zero_from(loop_statement)) skip_earlier_iterations();
  }

  void skip_earlier_iterations() const {
    for (size_t i = loop_step; i + 1 < first; i++) {
      record->steps[i].adjoint = nullptr;
      for (Use& use : record->steps[i].uses) use.access &= ~(adjoint_reads | adjoint_writes);
    }
  }
};

// Stands round a loop of the host's that is marked as finding a root.
class RootLoop {
 public:
  explicit RootLoop(const char* place) : name(std::string("the marked loop at ") + place) {
    if (record->cells.observer) fail(name + " runs inside another. Mark only the outer one.");
    iterations.emplace();
    record->checkpoints.expect_replays();
  }

  void begin_iteration() {
    // The adjoint starts near the end, which should not take a replay of the whole loop.
    if (record->is_reverse && ++count == next_checkpoint) record->checkpoints.add(record->steps.size()), next_checkpoint += count / 4;
    iterations->begin_next();
  }

  // A failure here is reported when the primal has returned.
  ~RootLoop() {
    iterations->stop();
    try {
      if (first_error.empty()) finish();
    } catch (const Error&) {
    }
  }

 private:
  const std::string name;
  const size_t step = record->steps.size(), statement = record->cells.statement_count();
  size_t count = 0, next_checkpoint = 128;
  std::optional<Iterations> iterations;

  void finish() {
    const std::deque<Iteration>& last = iterations->last;
    const auto [first, end] = iterations->window();
    if (first == end)
      fail(name + " made no two iterations that find their state in the same places. It needs at least five, as with " +
           "`k < 5 || residual > tolerance`, and must keep its state in the same few arrays and variables.");
    const Window window(name, last, first, end);
    if (window.state.count == 0) return;
    if (record->is_reverse) record_adjoint(window, first, end);
    else settle_tangents(window, last, first, end);
  }

  void record_adjoint(const Window& window, size_t first, size_t end) {
    const Iteration &start = iterations->last[first], &stop = iterations->last[end];
    const auto steps = record->steps.begin();
    RootAdjoint adjoint{window, window.vectors_within(record->pool.room() + record->set_aside), start.step + 1,
                        {steps + start.step + 1, steps + stop.step}, record->cells.statements_in(start.statement, stop.statement),
                        {}, step, statement, true};
    for (size_t i = first; i < end; i++) {
      const std::vector<Span>& made = iterations->last[i].made;
      adjoint.made.insert(adjoint.made.end(), made.begin(), made.end());
    }
    for (Buffer* each : iterations->written) adjoint.covers_loop &= window.arrays.count(each) && window.arrays.at(each).writes;
    size_t bytes = Vectors::bytes_for(window.state, adjoint.vector_count);
    for (const auto& [buffer, touch] : window.arrays) bytes += touch.writes ? Pool::cost(buffer->bytes) : 0;
    record->set_aside_at_least(bytes);

    Step& marker = record->steps[start.step];
    for (const auto& [buffer, version] : Reversal(*record).inputs(start.step + 1, stop.step))
      marker.uses.push_back({buffer, adjoint_reads | stays, version});
    marker.adjoint = std::move(adjoint);
    marker.may_skip_to = step;
  }
};
