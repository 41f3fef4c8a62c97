#pragma once

// Every version that the steps from here on read, and that a later step overwrites, has a snapshot.
struct Checkpoint {
  size_t step;
  double passed;  // The bytes that the adjoints of the earlier steps read, and that were overwritten.
  std::vector<std::pair<Buffer*, std::shared_ptr<Snapshot>>> saved;
};

// The snapshots of the forward sweep, whose length is not known. For as long as the budget allows, they are all that the
// adjoints read. After that, each stretch is as long as one replay can reverse in the room that its checkpoint and the
// earlier ones leave. When those fill the budget, stretches are merged, and stay in proportion to their room.
class Checkpoints {
 public:
  std::vector<Checkpoint> list{{0, 0, {}}};
  // No replay is needed.
  bool keeps_all = true;

  explicit Checkpoints(Pool& of) : pool(of) {}

  // A checkpoint starts empty, and gets each array when that is about to be overwritten.
  void save_before(size_t step, const std::vector<Use>& uses) {
    const size_t coming = note_reads(uses);
    if (keeps_all && coming > pool.room()) give_up_some();
    if (!keeps_all && coming > 0 && passed + coming - list.back().passed > density * pool.room()) add(step);
    passed += coming;
    for (const Use& use : uses)
      if ((use.access & writes) && use.before == 0) save_entry(*use.buffer);
    for (const Use& use : uses)
      if ((use.access & writes) && use.before != 0) save(use);
  }

  // For memory that only saves time. Where few snapshots fit, one fewer costs more in replays.
  bool can_spare(size_t bytes) const { return 32.0 * Pool::cost(bytes) <= whole_room(); }

  void add(size_t step) {
    if (step > list.back().step) list.push_back({step, passed, {}});
  }

  void expect_replays() { keeps_all = false, all.clear(); }

  // Stops on a budget that the forward sweep has used up.
  void make_room(size_t bytes) {
    while (pool.used + bytes > pool.limit && (keeps_all || list.size() > 1)) give_up_some();
    if (pool.used + bytes <= pool.limit) return;
    fail("a budget of " + std::to_string(pool.limit) + " bytes is too small: the shadows and the arrays to restore take " +
         "at least " + std::to_string(pool.used + bytes) + ". Raise kerngrad::host::budget.");
  }

 private:
  // The share of the room that checkpoints leave for reversing the last stretch.
  static constexpr double reserve = 0.125;

  Pool& pool;
  Snapshots entry, all;
  size_t entry_bytes = 0;
  double passed = 0;
  // What a stretch passes, over its room.
  double density = 1;

  static bool loses_input(const Use& use) { return (use.access & writes) && use.before != 0 && use.buffer->for_adjoint == use.before; }

  // Gives the bytes that this step overwrites and an adjoint reads.
  static size_t note_reads(const std::vector<Use>& uses) {
    size_t bytes = 0;
    for (const Use& use : uses) {
      if (use.access & adjoint_reads) use.buffer->for_adjoint = use.before;
      if (loses_input(use)) bytes += Pool::cost(use.buffer->bytes);
    }
    return bytes;
  }

  double whole_room() const { return double(pool.limit) - double(pool.fixed + entry_bytes); }

  void save_entry(Buffer& buffer) {
    if (buffer.is_own) return;
    make_room(Pool::cost(buffer.bytes));
    entry.push_back(buffer.save(pool));
    entry_bytes += Pool::cost(buffer.bytes);
  }

  void save(const Use& use) {
    Buffer& buffer = *use.buffer;
    const size_t cost = Pool::cost(buffer.bytes);
    if (keeps_all && loses_input(use)) {
      if (cost <= pool.room()) all.push_back(buffer.save(pool));
      else give_up_some();
    }
    const auto needs = [&](const Checkpoint& each) {
      return each.step >= use.before && (!(use.access & replaces) || buffer.read_until > each.step);
    };
    const auto is_needed = [&] { return std::any_of(list.begin(), list.end(), needs); };
    while (is_needed() && cost + reserve * whole_room() > pool.room()) give_up_some();
    for (Checkpoint& each : list)
      if (needs(each)) each.saved.emplace_back(&buffer, buffer.save(pool));
  }

  void give_up_some() {
    if (keeps_all) expect_replays();
    else drop_checkpoint();
  }

  // Drops the checkpoint that leaves the shortest stretch for its room, and makes later stretches as long.
  void drop_checkpoint() {
    std::set<const Snapshot*> counted;
    double room = whole_room(), least = INFINITY;
    size_t best = 1;
    for (size_t i = 1; i < list.size(); i++) {
      const double next = i + 1 < list.size() ? list[i + 1].passed : (std::max)(passed, list[i].passed + density * pool.room());
      if (const double merged = (next - list[i - 1].passed) / (std::max)(room, 1.0); merged < least) least = merged, best = i;
      for (const auto& [buffer, snapshot] : list[i].saved)
        if (counted.insert(snapshot.get()).second) room -= Pool::cost(buffer->bytes);
    }
    density = (std::max)(density, least);
    list.erase(list.begin() + best);
  }
};
