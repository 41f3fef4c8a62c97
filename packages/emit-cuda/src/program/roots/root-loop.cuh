#pragma once

// Gives what a loop leaves the derivative of its root.
class RootFinder {
 public:
  RootFinder(std::string name, double tolerance) : name(std::move(name)), tolerance(tolerance) { record->checkpoints.expect_replays(); }

  void begin_iteration() {
    // The adjoint starts near the end, which should not take a replay of the whole loop.
    if (record->is_reverse && ++count == next_checkpoint) record->checkpoints.add(record->steps.size()), next_checkpoint += count / 4;
    iterations.begin_next();
  }

  bool carries_numbers() const {
    return std::any_of(iterations.last.begin(), iterations.last.end(), [](const Iteration& each) { return !each.taken.empty(); });
  }

  // Says whether the last iterations repeat in all that they read.
  bool stop() {
    iterations.stop();
    std::tie(first, end) = iterations.window();
    return first < end && iterations.irregular_inputs(first, end) == 0;
  }

  void settle() {
    if (first == end)
      fail(name + " made no two iterations that find their state in the same places. It needs at least five, as with " +
           "`k < 5 || residual > tolerance`, and must keep its state in the same few arrays and variables.");
    const Window window(name, tolerance, iterations, first, end);
    if (record->is_reverse) record_adjoint(window);
    else RootTangent(window, iterations, first, end).settle();
  }

 private:
  const std::string name;
  const double tolerance;
  const size_t step = record->steps.size(), statement = record->cells.statement_count();
  size_t count = 0, next_checkpoint = 128;
  Iterations iterations;
  size_t first = 0, end = 0;  // Of the window.

  void record_adjoint(const Window& window) {
    const Iteration &start = iterations.last[first], &stop = iterations.last[end];
    const auto steps = record->steps.begin();
    const auto findings = std::make_shared<Findings>();
    RootAdjoint adjoint{window, window.vectors_within(record->pool.room() + record->set_aside), start.step + 1,
                        {steps + start.step + 1, steps + stop.step}, record->cells.statements_in(start.statement, stop.statement),
                        {}, step, statement, true, findings};
    for (size_t i = first; i < end; i++) {
      const std::vector<Span>& made = iterations.last[i].made;
      adjoint.made.insert(adjoint.made.end(), made.begin(), made.end());
    }
    for (Buffer* each : iterations.written)
      adjoint.covers_loop &= window.irregular.targets.count(each) || (window.arrays.count(each) && window.arrays.at(each).writes);
    size_t bytes = Vectors::bytes_for(window.state, adjoint.vector_count);
    for (const auto& [buffer, touch] : window.arrays) bytes += touch.writes ? Pool::cost(buffer->bytes) : 0;
    record->set_aside_at_least(bytes);

    Step& marker = record->steps[start.step];
    for (const auto& [buffer, version] : Reversal(*record).inputs(start.step + 1, stop.step))
      marker.uses.push_back({buffer, adjoint_reads | stays, version});
    marker.adjoint = std::move(adjoint);
    marker.may_skip_to = step;
    let_read(start.step, window.state);

    record->steps[stop.step].adjoint = [findings, state = window.state] { findings->values_after = state.values(state.values_after); };
    let_read(stop.step, window.state);

    const Results results(iterations, window.irregular.targets, window.tolerance);
    record->on_the_way_back([findings, results, irregular = window.irregular, message = window.differing()] {
      if (irregular.has_adjoints()) fail(message);
      findings->weight = results.weigh();
    });
    let_read(record->steps.size() - 1, results.state);
  }

  // The adjoint of a step that does nothing reads the arrays as they are there.
  static void let_read(size_t step, const State& state) {
    std::vector<Use>& uses = record->steps[step].uses;
    for (const State::Array& array : state.arrays) {
      Buffer* buffer = array.buffer;
      if (std::none_of(uses.begin(), uses.end(), [&](const Use& use) { return use.buffer == buffer; }))
        uses.push_back({buffer, adjoint_reads | stays, buffer->version_at(step)});
      buffer->read_until = (std::max)(buffer->read_until, step + 1);
    }
  }
};

// Stands round a loop of the host's that is marked as finding a root.
class RootLoop {
 public:
  explicit RootLoop(const char* place, double tolerance = 0) {
    const std::string name = std::string("the marked loop at ") + place;
    if (record->insists_on_observer()) fail(name + " runs inside another. Mark only the outer one.");
    record->inner_solutions.clear();
    finder.emplace(name, tolerance);
  }

  void begin_iteration() { watch.begin_iteration(), finder->begin_iteration(); }

  // A failure here is reported when the primal has returned.
  ~RootLoop() {
    try {
      if (first_error.empty()) finder->stop(), finder->settle();
    } catch (const Error&) {
    }
  }

 private:
  ExitWatch watch{true};  // Its tests are not those of a loop round it.
  std::optional<RootFinder> finder;
};
