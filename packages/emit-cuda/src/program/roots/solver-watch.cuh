#pragma once

// Stands round a loop without a mark that data may end. If it brings something to rest, its derivative as it ran is that of
// its root only if the derivative comes to rest too. A loop whose residual shows it to be a solver is taken as
// marked where that is in doubt. Any other is tested, and the call fails.
class SolverWatch : public ExitWatch {
 public:
  SolverWatch(const char* place, bool uses_device)
      : ExitWatch(true), name(std::string("the loop at ") + place), place(place), uses_device(uses_device) {
    record->cells.journals.push_back(&journal);
  }

  void begin_iteration() {
    // Arrays that take turns must each be seen with their adjoints, so no spacing is a multiple of 2 or 3.
    if (iterations == next_sample) sample(), next_sample += 1 + 6 * (iterations / 32);
    has_gone_on |= has_tested;
    ExitWatch::begin_iteration();
    iterations++;
    if (!residuals.empty() && std::exchange(may_observe, false)) finder.emplace(name, 1e-2), record->drop_observer = [this] { finder.reset(); };
    if (finder) finder->begin_iteration();
  }

  // A failure here is reported when the primal has returned.
  ~SolverWatch() {
    record->cells.journals.pop_back();
    if (finder) record->drop_observer = nullptr;
    try {
      if (first_error.empty() && ending != by_count) finish();
    } catch (const Error&) {
    }
  }

 private:
  struct Tracks : std::map<const void*, Track> {
    // The rest are set if the loop turns out to solve something.
    std::string failure;
    size_t iterations = 0;
    double worst_error = 0;

    bool is_short() const { return iterations <= 4; }

    template <class Test> bool any(Test test) const {
      return std::any_of(begin(), end(), [&](const auto& each) { return test(each.second); });
    }

    void go_back_to(size_t iteration, bool is_first) {
      if (failure.empty()) return;
      for (auto& each : *this) each.second.sample_adjoint(iteration);
      if (!is_first) return;
      const bool remembers = any([&](const Track& each) { return each.course != Track::moves && !each.has_lost_adjoint(worst_error); });
      if (remembers && (is_short() || any([&](const Track& each) { return !each.has_converged_adjoint(worst_error, iterations); }))) fail(failure);
      for (auto& each : *this) each.second.derivatives.clear();
    }
  };

  const std::string name;
  const char* const place;
  const bool uses_device;
  const bool is_inner = record->insists_on_observer();  // It is inside a marked loop.
  bool may_observe = !is_inner;
  std::optional<RootFinder> finder;
  size_t iterations = 0, next_sample = 1;
  bool has_gone_on = false, has_written = false;
  Cells::Journal journal;
  std::shared_ptr<Tracks> tracks;

  void sample() {
    const bool is_first = !tracks;
    if (is_first) tracks = std::make_shared<Tracks>();
    has_written |= !journal.arrays.empty();
    for (Buffer* each : std::exchange(journal.arrays, {}))
      if (each->is_varied && each->shadow) sample_array(*each);
    for (const std::vector<Span>& run : record->cells.runs_in(std::exchange(journal.ranges, {}))) sample_numbers(run);
    record->on_the_way_back([tracks = tracks, iteration = iterations, is_first] { tracks->go_back_to(iteration, is_first); });
  }

  Track& add_sample(const void* target, int number_size, const Sketch& value, const Sketch& tangent) {
    Track& track = (*tracks)[target];
    if (track.values.empty()) track.first_iteration = iterations;
    track.has_floats |= number_size != 8;
    track.values.emplace_back(iterations, value);
    if (!record->is_reverse) track.derivatives.emplace_back(iterations, tangent);
    tracks->iterations = iterations;
    return track;
  }

  // An array of mixed numbers cannot be read, and so counts as being at rest.
  void sample_array(Buffer& buffer) {
    Track& track = add_sample(&buffer, buffer.number_size, buffer.number_size > 0 ? sketch_of(buffer, buffer.start) : Sketch(),
                              record->is_reverse ? Sketch() : sketch_of(buffer, buffer.shadow));
    track.buffer = &buffer, track.is_array = true, track.count = buffer.bytes / (std::max)(4, buffer.number_size);
  }

  void sample_numbers(const std::vector<Span>& run) {
    Sketch value, tangent;
    size_t index = 0;
    for (const Span& part : run)
      for (size_t i = 0; i < part.count; i++, index++)
        value.add(index, number_at(part.start, i, part.size)), tangent.add(index, part.cells.get()[i]);
    Track& track = add_sample(run[0].start, run[0].size, value, tangent);
    track.is_array |= index > 1, track.count = index;
    for (const Span& part : run)
      if (record->is_reverse) track.cells[iterations].emplace_back(part.cells, part.count);
  }

  void finish() {
    const bool may_solve_at_once = uses_device || is_within || record->is_within();
    if (iterations > 0) sample();
    const bool is_at_once = iterations == 0 || (iterations == 1 && !(is_inner && has_gone_on));
    if (is_at_once || tracks->empty()) {
      if (may_solve_at_once && (is_at_once || (uses_device && !has_written)))
        fail(name + " stopped at once, so if it solves an equation it lacks the derivative of its root. " +
             "Give it at least five iterations and mark it '#pragma kerngrad root', or else mark it '#pragma kerngrad no-root'.");
      return;
    }
    for (auto& each : *tracks) each.second.find_course(may_solve_at_once && tracks->is_short());
    if ((!is_inner || solves_afresh()) && has_settled()) is_taken_as_marked() ? finder->settle() : require_converged();
    for (auto& each : *tracks) each.second.values = {};
  }

  // Beside arrays that move, a number at rest is a step size or the like, unless the loop has found a small residual.
  bool has_settled() const {
    const bool needs_array = !is_within && tracks->any([](const Track& each) { return each.is_array; });
    return tracks->any([&](const Track& each) { return each.course != Track::moves && (each.is_array || !needs_array); });
  }

  bool is_taken_as_marked() {
    return finder && (ending & by_residual) && residuals.size() >= 4 && (is_krylov_method() || is_warm_start()) && finder->stop();
  }

  // It carries some numbers and its residual. That nears its tolerance by degrees and from far off, unlike the time that is left.
  bool is_krylov_method() const {
    const double before_last = std::fabs(residuals.end()[-2]), most = *std::max_element(residuals.begin(), residuals.end());
    return before_last <= 1e4 && most > 10 * iterations * before_last && finder->carries_numbers() &&
           tracks->any([](const Track& each) { return each.is_array && each.has_died_away(); });
  }

  // Its residual tends to zero by Aitken's extrapolation, where the distance to an event only passes through zero.
  bool is_warm_start() const {
    const double a = residuals.end()[-4], b = residuals.end()[-3], c = residuals.end()[-2];
    const bool tends_to_zero = std::fabs(c) <= 1 || std::fabs(c - (c - b) * (c - b) / (c - 2 * b + a)) <= 1;
    return tends_to_zero && tracks->any([](const Track& each) { return each.began_near_rest(); });
  }

  void require_converged() {
    tracks->failure = name + (is_inner ? " solves afresh in each iteration of a marked loop, and its derivative has not converged. Start "
                                         "it from its last solution, or mark it '#pragma kerngrad no-root'."
                                       : " has come to rest, but its derivative has not. Mark it '#pragma kerngrad root' for the "
                                         "derivative of its solution, or '#pragma kerngrad no-root' for that of its iterations.");
    for (const auto& each : *tracks) tracks->worst_error = (std::max)(tracks->worst_error, each.second.error);
    if (!record->is_reverse && tracks->any([&](const Track& each) { return each.course != Track::moves && !each.has_converged_tangent(tracks->worst_error); }))
      fail(tracks->failure);
  }

  // A marked loop round it makes up for a solver that goes on from its last solution, or that finds an ever smaller correction.
  bool solves_afresh() const {
    bool does = false;
    for (const auto& [target, track] : *tracks) {
      auto& [sums, largest] = record->inner_solutions[{place, target}];
      const Sketch &solution = track.values.back().second, earlier{std::exchange(sums, solution.sums)};
      const double margin = 1e-2 * solution.size();
      largest = (std::max)(largest, solution.size());
      does |= solution.size() > 1e-2 * largest && solution.distance(earlier) <= margin && solution.distance(track.values[0].second) > margin;
    }
    return does;
  }
};
