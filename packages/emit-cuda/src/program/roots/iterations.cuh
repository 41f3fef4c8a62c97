#pragma once

// What one iteration of a loop that finds a root did.
struct Iteration {
  struct Touch {
    bool reads_old;  // It does not replace the whole array first.
    bool writes = false;
    bool varies = false;
  };
  // An array as the iteration found it, for a tangent to start from again.
  struct Saved {
    std::shared_ptr<Snapshot> primal, shadow;
  };

  size_t number;
  size_t step, statement;  // Where it starts in the record.
  // The active arrays and host numbers that it takes over, in the order of their first use. Two iterations that agree on
  // these find the state in the same places, however the loop swaps it.
  using Roles = std::vector<std::pair<const volatile void*, const char*>>;
  Roles roles;
  std::set<const volatile void*> seen;
  std::map<Buffer*, Touch> arrays;
  // The host numbers that it reads from earlier iterations, and those that it leaves, by their addresses.
  std::map<const char*, Held> taken, left;
  std::vector<Span> made, read;
  // For a tangent.
  std::vector<Action> actions;
  std::map<Buffer*, Saved> saved;

  // A tangent pays for each iteration that it may have to start from, so only some qualify.
  bool may_start() const { return number < 3 || number % 4 == 0; }
};

// Watches the last iterations of a loop.
class Iterations : Observer {
 public:
  std::deque<Iteration> last;
  // The active arrays that any iteration wrote.
  std::set<Buffer*> written;
  // The numbers that any iteration left, and that are still at their addresses.
  std::map<const char*, Held> by_address;
  // Each result as the first iteration to write it left it.
  std::map<Buffer*, std::vector<char>> early_arrays;
  std::map<const char*, Held> early_numbers;

  Iterations() { record->cells.observer = this; }
  Iterations(const Iterations&) = delete;
  ~Iterations() { record->cells.observer = nullptr; }

  // The last iteration may have been cut short, so it need not be like the others.
  void stop() {
    if (!last.empty()) close(false);
    record->cells.observer = nullptr;
  }

  void begin_next() {
    if (!last.empty()) close(true);
    last.push_back({last.empty() ? 0 : last.back().number + 1, record->steps.size(), record->cells.statement_count()});
    record->on_the_way_back(nullptr);
    for (Buffer* each : written) each->read_until = record->steps.size();
    changed.clear();
    if (last.size() > most_kept) last.pop_front();
  }

  bool repeats(Target target, size_t first, size_t end) { return lineage.repeats(target, last[first].number, end - first); }

  // The positions of two iterations that start alike. As much as possible of what lies between them repeats. After that,
  // they are several apart if any are, and as late as possible.
  std::pair<size_t, size_t> window() {
    std::pair<size_t, size_t> best;
    std::pair<size_t, size_t> fewest{size_t(-1), 0};
    for (size_t first = last.size(); first-- > 0;)
      for (size_t end = first + 1; last[first].may_start() && end < last.size(); end++) {
        if (roles_of(end, first, end) != roles_of(first, first, end)) continue;
        const std::pair<size_t, size_t> faults{irregular_inputs(first, end), ample_length - (std::min)(ample_length, end - first)};
        if (faults < fewest) fewest = faults, best = {first, end};
        if (faults.first + faults.second == 0) return best;
      }
    return best;
  }

  size_t irregular_inputs(size_t first, size_t end) {
    std::set<Target> inputs;
    for (size_t i = first; i < end; i++) {
      for (const auto& [buffer, touch] : last[i].arrays)
        if (touch.reads_old) inputs.insert(buffer);
      for (const auto& each : last[i].taken) inputs.insert(each.first);
    }
    return std::count_if(inputs.begin(), inputs.end(), [&](Target each) { return !repeats(each, first, end); });
  }

 private:
  // One iteration of conjugate gradients need not shrink an error, but a few together do.
  static constexpr size_t ample_length = 4;
  static constexpr size_t most_kept = 12;

  std::vector<std::pair<const char*, const char*>> changed;
  std::map<const double*, const char*> by_cell;
  Lineage lineage;

  void close(bool is_whole) {
    separate_numbers(is_whole);
    if (is_whole) lineage.end_iteration();
    for (Buffer* each : written)
      if (!early_arrays.count(each)) early_arrays[each] = download(each->start, each->bytes);
  }

  // A number from an earlier iteration is known by its address, and one from before the loop by its cell.
  Lineage::Hash hash_of(const Cell& cell) const {
    const auto found = by_cell.find(cell.get());
    return !cell ? 0 : found != by_cell.end() ? Lineage::mix(found->second) : lineage.of_cell(cell.get());
  }

  // A host number that a window does not write is none of its state.
  Iteration::Roles roles_of(size_t position, size_t first, size_t end) const {
    Iteration::Roles roles;
    for (const auto& role : last[position].roles) {
      const auto writes = [&](const Iteration& each) { return each.left.count((const char*)role.first) > 0; };
      if (role.second || std::any_of(last.begin() + first, last.begin() + end, writes)) roles.push_back(role);
    }
    return roles;
  }

  // Copies of a number share a cell. Each number that the iteration changed gets one of its own, so that it can be state.
  void separate_numbers(bool is_whole) {
    Cells& cells = record->cells;
    const auto ranges = std::exchange(changed, {});
    std::map<const char*, Span> numbers;
    for (const auto& [from, to] : ranges)
      for (const Span& part : cells.parts_in(from, to))
        for (const char* at = part.start; at < part.end(); at += part.size) numbers[at] = part.part(at, at + part.size);
    for (const auto& [address, number] : numbers)
      if (is_whole) lineage.leave(address, hash_of(number.cells));
    for (const auto& [from, to] : ranges)
      for (auto each = by_address.lower_bound(from); each != by_address.end() && each->first < to; each = by_address.erase(each))
        by_cell.erase(each->second.cell.get());
    for (auto& [address, number] : numbers) {
      number.cells = cells.combine(number.cells, 1);
      cells.place(number);
      const Held held{number.cells, number_at(address, 0, number.size), number.size};
      last.back().left[address] = by_address[address] = held;
      early_numbers.emplace(address, held);
      by_cell[number.cells.get()] = address;
    }
  }

  void made(const Span& cells) override {
    if (!last.empty() && record->is_reverse) last.back().made.push_back(cells);
    lineage.made(cells);
  }
  void takes(const void* bytes, size_t count) override { lineage.add_input(Lineage::of_bytes(bytes, count)); }
  void in_inner_loop(Event event) override { lineage.in_inner_loop(event); }
  void takes(const Cell& cell) override { lineage.add_input(hash_of(cell)); }
  void computed(const Cell& result, const char* operation, const Cell& a, double x, const Cell& b, double y) override {
    const auto of = [&](const Cell& cell, double value) { return cell ? hash_of(cell) : Lineage::of_bytes(&value, sizeof value); };
    lineage.explain(result, Lineage::mix(Lineage::of_bytes(operation, strlen(operation)), of(a, x), of(b, y)));
  }
  void forgot(const char* from, const char* to) override { changed.emplace_back(from, to); }
  void ran(const Action& action) override {
    if (!last.empty() && action) last.back().actions.push_back(action);
  }

  void read(const Span& part) override {
    if (last.empty()) return;
    Iteration& now = last.back();
    if (!record->is_reverse) now.read.push_back(part);
    const auto found = by_cell.find(part.cells.get());
    if (found != by_cell.end() && now.taken.emplace(found->second, by_address[found->second]).second) now.roles.emplace_back(found->second, nullptr);
  }

  void will_perform(const char* what, const std::vector<Argument>& arguments, const std::vector<Use>& uses, bool reads_varied) override {
    if (last.empty()) return;
    lineage.perform(what, arguments, uses);
    Iteration& now = last.back();
    for (const auto& [buffer, access, before] : uses) {
      Iteration::Touch& touch = now.arrays.insert({buffer, {!(access & replaces)}}).first->second;
      touch.varies |= buffer->is_varied || (reads_varied && (access & writes) && (access & active));
      if (!(access & writes)) continue;
      if (touch.varies) written.insert(buffer);
      if (!std::exchange(touch.writes, true) && !record->is_reverse) save(*buffer);
    }
    for (const Argument& each : arguments) {
      Buffer* buffer = each.access & reads ? record->holding(each.pointer) : nullptr;
      if (buffer && buffer->is_varied && now.arrays[buffer].reads_old && now.seen.insert(each.pointer).second)
        now.roles.emplace_back(each.pointer, each.name);
    }
  }

  void save(Buffer& buffer) {
    const auto copy_of = [&](const char* from) {
      auto made = from ? std::make_shared<Snapshot>(record->pool, buffer.bytes) : nullptr;
      if (made) copy_within_device(made->data, from, buffer.bytes);
      return made;
    };
    Iteration::Saved saved;
    for (Iteration& each : last) {
      if (!each.may_start() || each.saved.count(&buffer)) continue;
      if (!saved.primal) saved = {copy_of(buffer.start), copy_of(buffer.shadow)};
      each.saved[&buffer] = saved;
    }
  }
};
