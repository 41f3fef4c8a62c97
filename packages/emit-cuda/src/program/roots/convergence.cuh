#pragma once

// All that a loop leaves, with the size against which the error of each part counts.
struct Results {
  State state;
  Numbers scales;

  Results(const Iterations& iterations, const std::set<Target>& ignored, double tolerance) {
    for (Buffer* each : iterations.written)
      if (each->shadow && each->number_size > 0 && !each->is_freed && !ignored.count(each)) state.add(*each);
    std::map<const char*, std::pair<Held, Held>> numbers;
    for (const auto& [address, held] : iterations.by_address)
      if (!ignored.count(address)) numbers[address] = {iterations.early_numbers.at(address), held};
    state.add(numbers);
    Numbers early;
    for (const State::Array& each : state.arrays) append(early, iterations.early_arrays.at(each.buffer), each.size);
    early.insert(early.end(), state.values_before.begin(), state.values_before.end());
    const Numbers late = state.values(state.values_after);
    // What tends to zero is measured by how it began.
    for (const State::Part& part : state.parts) scales.push_back((std::max)(size_of(part, late, early), tolerance * part.size_in(early)));
  }

  // The size of the outputs by the seeds that the results have now, and how that grows if every scale does.
  std::pair<double, double> weigh() const {
    const Numbers seeds = state.derivatives(state.after), values = state.values(state.values_after);
    double size = 0, growth = 0;
    for (size_t k = 0; k < scales.size(); k++) {
      const State::Part& part = state.parts[k];
      const double norm = std::sqrt(double(part.count)) * part.size_in(seeds);
      double sum = 0;
      for (size_t i = part.first; i < part.first + part.count; i++) sum += product(seeds[i], values[i]);
      size += std::fabs(sum) + product(norm, scales[k]), growth += norm;
    }
    return {size, growth};
  }

 private:
  // Elements that never change may be huge, to mark cells that are not in use.
  static double size_of(const State::Part& part, const Numbers& late, const Numbers& early) {
    Numbers changed;
    for (size_t i = part.first; i < part.first + part.count; i++)
      if (late[i] != early[i]) changed.push_back(late[i]);
    return 16 * changed.size() < part.count ? part.size_in(late) : State::Part{0, changed.size(), true}.size_in(changed);
  }
};

// How some iterations change the values of their state.
struct Progress {
  Numbers change;
  // A part that is zero by symmetry has the rounding errors of one that has come to rest.
  double rounding = 0;

  Progress(const State& state, const Numbers& before, const Numbers& after, double tolerance) : change(before.size()) {
    for (size_t i = 0; i < change.size(); i++) change[i] = memcmp(&before[i], &after[i], sizeof(double)) ? after[i] - before[i] : 0;
    for (const State::Part& part : state.parts)
      if (part.size_in(change) <= tolerance * part.size_in(after)) rounding = (std::max)(rounding, part.size_in(after));
    rounding *= state.has_floats ? 2e-7 : 1e-14;
  }
};

// What a loop does not make in the same way over and over. It has no root, so no derivative may pass through it.
struct Irregular {
  std::set<Target> targets;
  std::vector<Buffer*> arrays;
  std::vector<Cell> cells;

  Irregular(Iterations& iterations, size_t first, size_t end) {
    const auto is_irregular = [&](Target target) { return !iterations.repeats(target, first, end) && (targets.insert(target), true); };
    for (Buffer* each : iterations.written)
      if (each->shadow && is_irregular(each)) arrays.push_back(each);
    const auto add = [&](const std::map<const char*, Held>& numbers) {
      for (const auto& [address, held] : numbers)
        if (is_irregular(address)) cells.push_back(held.cell);
    };
    add(iterations.by_address);
    for (const Iteration& each : iterations.last) add(each.taken), add(each.left);
  }

  void spoil_tangents() const {
    for (Buffer* each : arrays) spoil(*each);
    for (const Cell& each : cells) *each = NAN;
  }

  bool has_adjoints() const {
    const auto is_set = [](double each) { return each != 0; };
    for (Buffer* each : arrays)
      if (const Numbers numbers = shadow_numbers(*each); std::any_of(numbers.begin(), numbers.end(), is_set)) return true;
    return std::any_of(cells.begin(), cells.end(), [&](const Cell& each) { return is_set(*each); });
  }
};
