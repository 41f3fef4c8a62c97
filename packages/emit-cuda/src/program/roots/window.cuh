#pragma once

// A few of the last iterations of a loop that finds a root. They map the tangent z of their state to M z + B p, where p is
// that of all else. The root's derivative is what z would become if they went on for ever.
struct Window {
  std::string name;
  State state;
  std::map<Buffer*, Iteration::Touch> arrays;
  Irregular irregular;
  size_t most_applications;
  double repeats;    // How many such stretches the loop was long.
  double tolerance;  // Of the distance from the root, relative to the size of the results.

  Window(const std::string& place, double given_tolerance, Iterations& iterations, size_t first, size_t end)
      : name(place), irregular(iterations, first, end) {
    const std::deque<Iteration>& last = iterations.last;
    most_applications = 1000 + 10 * last.back().number;
    repeats = double(last.back().number) / double(end - first);
    std::map<const char*, Held> taken, left;
    for (size_t i = first; i < end; i++) {
      for (const auto& [buffer, touch] : last[i].arrays) {
        Iteration::Touch& all = arrays.insert({buffer, touch}).first->second;
        all.writes |= touch.writes, all.varies |= touch.varies;
      }
      for (const auto& each : last[i].taken)
        if (!left.count(each.first)) taken.insert(each);
      for (const auto& [address, held] : last[i].left) left[address] = held;
    }
    for (const auto& [buffer, touch] : arrays) {
      if (!touch.writes || !touch.varies || !buffer->shadow) continue;
      state.has_floats |= buffer->number_size == 4;
      if (!touch.reads_old || irregular.targets.count(buffer)) continue;
      if (buffer->number_size <= 0) fail(name + " carries an array that is not all floats or all doubles");
      state.add(*buffer);
    }
    std::map<const char*, std::pair<Held, Held>> numbers;
    for (const auto& [address, held] : taken)
      if (left.count(address) && !irregular.targets.count(address)) numbers[address] = {held, left[address]};
    state.add(numbers);
    const auto is_float = [](const auto& each) { return each.second.size == 4; };
    tolerance = given_tolerance > 0 ? given_tolerance : state.has_floats || std::any_of(left.begin(), left.end(), is_float) ? 1e-3 : 1e-4;
  }

  // As many as a quarter of this room holds, within bounds.
  int vectors_within(size_t room) const {
    const size_t useful = (std::min)(size_t(Limit::most_vectors), Limit::basis + 2 + state.count);
    return int((std::min)(useful, (std::max)(size_t(Limit::least_vectors), room / 4 / Vectors::bytes_for(state, 1))));
  }

  [[noreturn]] void diverge() const {
    fail("the derivative of " + name + " does not converge. The loop must end at a regular root, and a slow one needs a " +
         "larger budget or doubles. For the derivative of its iterations, mark it '#pragma kerngrad no-root'.");
  }

  std::string differing() const {
    return "the iterations of " + name + " differ in what the outputs depend on. Its later half must repeat the same " +
           "steps with the same passive values, after at most " + std::to_string(Lineage::longest_period) +
           " iterations. Put a whole cycle into one iteration, or mark it '#pragma kerngrad no-root'.";
  }

  std::string stopped_early() const {
    return name + " stopped away from a root. Let it converge further, give it a wider tolerance, as in " +
           "'#pragma kerngrad root 1e-1', or mark it '#pragma kerngrad no-root'.";
  }
};
