#pragma once

// The reverse sweep. It replays stretches of the record from checkpoints, by a binomial schedule (Griewank and Walther).
class Reversal {
 public:
  using Versions = std::map<Buffer*, Version>;

  explicit Reversal(Record& of)
      : pool(of.pool), cells(of.cells), steps(of.steps), checkpoints(of.checkpoints.list), keeps_all(of.checkpoints.keeps_all) {}

  void run() {
    for (; keeps_all && !steps.empty(); steps.pop_back()) run_adjoint(steps.back());
    for (size_t i = 0; i < checkpoints.size(); i++) {
      const Versions needed = inputs(checkpoints[i].step, i + 1 < checkpoints.size() ? checkpoints[i + 1].step : steps.size());
      auto& saved = checkpoints[i].saved;
      saved.erase(std::remove_if(saved.begin(), saved.end(), [&](auto& each) { return !needed.count(each.first); }), saved.end());
    }
    for (size_t end = steps.size(); !checkpoints.empty(); checkpoints.pop_back()) {
      reverse_steps(checkpoints.back().step, end);
      end = checkpoints.back().step;
    }
    cells.reverse_until(0);
  }

  // What must be at hand at `first` for the adjoints of the steps from there to `end`.
  Versions inputs(size_t first, size_t end) const {
    Versions live;
    const auto want = [&](const Use& use) { live[use.buffer] = use.before; };
    for (size_t i = end; i-- > first;) {
      is_needed(steps[i], live, want);
      for (const Use& use : steps[i].uses)
        if (use.access & adjoint_reads) want(use);
    }
    return live;
  }

  // Readies steps that followed the last of the record for being reversed many times. Their inputs must have snapshots.
  void prepare(const std::vector<Step>& more) {
    const size_t first = steps.size(), end = first + more.size();
    steps.insert(steps.end(), more.begin(), more.end());
    if (bytes_to_keep(first, end)[0] <= pool.room()) prepared = replay(first, end, wanted_by(first, end), end);
    steps.erase(steps.begin() + first, steps.end());
  }

  void reverse_again(const std::vector<Step>& more) {
    steps.insert(steps.end(), more.begin(), more.end());
    reverse_steps(steps.size() - more.size(), steps.size());
  }

 private:
  using Wanted = std::set<std::pair<Buffer*, Version>>;

  Pool& pool;
  Cells& cells;
  std::vector<Step>& steps;
  std::vector<Checkpoint>& checkpoints;
  const bool keeps_all;
  Snapshots prepared;

  // Whether a step has to run for `live`. If so, `want` gets what it then reads.
  template <class Want>
  static bool is_needed(const Step& step, Versions& live, Want want) {
    const auto is_live = [&](const Use& use) { return (use.access & writes) && live.count(use.buffer); };
    if (std::none_of(step.uses.begin(), step.uses.end(), is_live)) return false;
    for (const Use& use : step.uses) {
      const bool keeps_some = is_live(use) && !(use.access & replaces);
      if (use.access & writes) live.erase(use.buffer);
      if (keeps_some || (use.access & reads)) want(use);
    }
    return true;
  }

  // The room that a checkpoint at `first` takes.
  size_t bytes_of_inputs(size_t first, size_t end) const {
    size_t bytes = 0;
    for (const auto& [buffer, version] : inputs(first, end))
      if (buffer->is_overwritten(version, end) && !buffer->snapshot_of(version)) bytes += Pool::cost(buffer->bytes);
    return bytes;
  }

  // Runs those steps from `first` to `end` that lead to the wanted versions, and saves each of these that a step before
  // `horizon` overwrites. The others stay in place.
  Snapshots replay(size_t first, size_t end, const Wanted& wanted, size_t horizon) {
    Snapshots held;
    Versions live;
    const auto want = [&](Buffer* buffer, Version version) {
      if (auto saved = buffer->snapshot_of(version)) held.push_back(saved);
      else live[buffer] = version;
    };
    for (const auto& [buffer, version] : wanted)
      if (auto saved = buffer->snapshot_of(version)) held.push_back(saved);
    std::vector<bool> runs(end - first);
    for (size_t i = end; i-- > first;) {
      for (const Use& use : steps[i].uses)
        if ((use.access & writes) && wanted.count({use.buffer, i + 1})) want(use.buffer, i + 1);
      runs[i - first] = is_needed(steps[i], live, [&](const Use& use) { want(use.buffer, use.before); });
    }
    for (size_t i = first; i < end; i++) {
      if (!runs[i - first]) continue;
      const Step& step = steps[i];
      for (const auto& [buffer, access, before] : step.uses)
        if ((access & reads) || (!(access & replaces) && buffer->snapshot_of(before))) buffer->bring_back(before);
      if (step.run) step.run();
      report.replayed += step.is_launch;
      for (const Use& use : step.uses) {
        Buffer& buffer = *use.buffer;
        if (!(use.access & writes)) continue;
        buffer.in_place = (use.access & replaces) || buffer.in_place == use.before ? i + 1 : no_version;
        if (buffer.in_place != no_version && wanted.count({&buffer, i + 1}) && buffer.is_overwritten(i + 1, horizon))
          held.push_back(buffer.save(pool));
      }
    }
    return held;
  }

  Wanted wanted_by(size_t from, size_t end) const {
    Wanted wanted;
    for (size_t i = from; i < end; i++)
      for (const Use& use : steps[i].uses)
        if (use.access & adjoint_reads) wanted.insert({use.buffer, use.before});
    return wanted;
  }

  // Replays from `first`, keeps all that the adjoints from `from` to `end` read, and runs these.
  void reverse_directly(size_t first, size_t from, size_t end) {
    // The adjoint of the last step may change what it reads, which matters only if other adjoints follow.
    const Snapshots held = replay(first, end - 1, wanted_by(from, end), from + 1 == end ? from : end);
    for (size_t i = end; i-- > from; steps.pop_back()) run_adjoint(steps[i]);
  }

  void run_adjoint(const Step& step) {
    cells.reverse_until(step.statements);
    if (!step.adjoint) return;
    for (const auto& [buffer, access, before] : step.uses) {
      if (!(access & adjoint_reads) || buffer->in_place == before) continue;
      const auto saved = buffer->snapshot_of(before);
      if (saved && !(access & (adjoint_writes | stays)) && !buffer->is_symbol) buffer->stand_in = saved->data;
      else buffer->bring_back(before);
    }
    step.adjoint();
    for (const Use& use : step.uses) {
      use.buffer->stand_in = nullptr;
      if (use.access & adjoint_writes) use.buffer->in_place = no_version;
    }
  }

  // For each step from `first`: the bytes to keep for its adjoint and for the later ones before `end`.
  std::vector<size_t> bytes_to_keep(size_t first, size_t end) const {
    std::vector<size_t> bytes(end - first + 1);
    Wanted seen;
    for (size_t i = end; i-- > first;) {
      bytes[i - first] = bytes[i - first + 1];
      for (const auto& [buffer, access, before] : steps[i].uses)
        if ((access & adjoint_reads) && buffer->is_overwritten(before, end) && !buffer->snapshot_of(before) &&
            seen.insert({buffer, before}).second)
          bytes[i - first] += Pool::cost(buffer->bytes);
    }
    return bytes;
  }

  // How many of `length` units to pass before the next checkpoint, with room for `slots` of one unit each.
  static double units_to_pass(double length, double slots) {
    // The most that r - 1 and r replays of each unit can reverse.
    double fewer = 1, most = slots + 1, r = 1;
    while (most < length) fewer = most, r++, most = most * (slots + r) / r;
    return (std::max)(1.0, (std::min)(fewer, length - fewer * slots / (slots + r - 1)));
  }

  // Each input of these steps has a snapshot, unless it is in place and none of them overwrites it.
  void reverse_steps(size_t first, size_t end) {
    while (first < end) {
      const std::vector<size_t> bytes = bytes_to_keep(first, end);
      const auto first_within = [&](double limit) {
        return first + (std::find_if(bytes.begin(), bytes.end(), [&](size_t each) { return each <= limit; }) - bytes.begin());
      };
      const size_t tail = (std::min)(first_within(double(pool.room())), end - 1);
      size_t middle = first;
      if (tail > first) {
        middle = (std::max)(first + 1, (std::min)(tail, first_within(bytes[0] / 2.0)));
        const double unit = double(bytes_of_inputs(middle, end));
        if (unit > 0 && unit <= pool.room()) {
          const double passed = unit * units_to_pass(bytes[0] / unit, std::floor(pool.room() / unit));
          middle = (std::max)(first + 1, (std::min)(tail, first_within((std::max)(0.0, bytes[0] - passed))));
        }
        // Just before a step whose adjoint reads something, a checkpoint's snapshots also serve that adjoint.
        while (middle + 1 < end && bytes[middle + 1 - first] == bytes[middle - first]) middle++;
      }
      // Most of the snapshots are not taken before it is known whether they are needed.
      for (size_t i = first + 1; i < end; i++)
        if (const size_t to = steps[i].may_skip_to; to < i && bytes[(std::max)(to, first) - first] - bytes[i - first] > bytes[0] / 2) middle = i;
      if (middle == first || bytes_of_inputs(middle, end) > pool.room()) {
        reverse_directly(first, tail, end);
        end = tail;
        continue;
      }
      const Versions needed = inputs(middle, end);
      Snapshots checkpoint = replay(first, middle, Wanted(needed.begin(), needed.end()), end);
      keep_only(checkpoint, needed);
      reverse_steps(middle, end);
      end = middle;
    }
  }

  static void keep_only(Snapshots& held, const Versions& needed) {
    Snapshots kept;
    for (const auto& [buffer, version] : needed)
      if (auto saved = buffer->snapshot_of(version)) kept.push_back(saved);
    held.swap(kept);
  }
};
