#pragma once

// An array, or the address of a host number.
using Target = const void*;

// How each result of an iteration came about, as a hash of its steps and of their passive inputs. A few iterations can stand
// for all later ones only where these hashes repeat.
class Lineage {
 public:
  using Hash = size_t;
  static constexpr size_t longest_period = 8;

  static Hash of_bytes(const void* bytes, size_t count) { return std::hash<std::string_view>()({(const char*)bytes, count}); }
  template <class... A> static Hash mix(const A&... parts) {
    const Hash all[] = {Hash(parts)...};
    return of_bytes(all, sizeof all);
  }

  // What the next step takes besides its arrays.
  void add_input(Hash input) { inputs = mix(inputs, input); }

  // Until `explain` says otherwise, new cells are the result of the next step, or failing that of the last.
  void made(const Span& part) {
    cells[part.cells.get()] = {part.count, last_step};
    unexplained.push_back(part.cells.get());
    if (inner.depth > 0) inner.cells.push_back(part.cells.get());
  }
  void explain(const Cell& cell, Hash hash) { cells[cell.get()].second = hash, unexplained.pop_back(), digest(hash); }

  Hash of_cell(const double* cell) const {
    const auto after = cells.upper_bound(cell);
    if (after == cells.begin()) return mix(cell);
    const auto& [first, block] = *std::prev(after);
    return cell < first + block.first ? mix(block.second, cell - first) : mix(cell);
  }

  void perform(const char* what, const std::vector<Argument>& arguments, const std::vector<Use>& uses) {
    add_input(of_bytes(what, strlen(what)));
    for (const Argument& each : arguments) {
      Buffer* buffer = record->holding(each.pointer);
      if (!buffer) continue;
      add_input((const volatile char*)each.pointer - buffer->start);
      if (each.access & reads) add_input(read(*buffer));
    }
    digest(last_step = std::exchange(inputs, 0));
    for (const double* cell : std::exchange(unexplained, {})) cells[cell].second = last_step;
    for (size_t i = 0; i < uses.size(); i++) {
      if (!(uses[i].access & writes)) continue;
      Array& array = array_of(uses[i].buffer);
      const bool is_new = uses[i].access & replaces;
      array = {mix(last_step, i, is_new ? 0 : array.hash), true, array.is_known || is_new};
      ever_written.insert(uses[i].buffer);
      if (inner.depth > 0) inner.arrays.insert(uses[i].buffer);
    }
  }

  // An inner solver is one map however many iterations its data asks for. So its first stands for all that it writes.
  void in_inner_loop(Observer::Event event) {
    if (event == Observer::starts) inner.depth++;
    if (event == Observer::iterates) inner.has_repeated |= inner.depth == 1 && std::exchange(inner.has_begun, true);
    if (event != Observer::ends || --inner.depth > 0) return;
    for (Buffer* each : inner.arrays) arrays[each].hash = inner.hash;
    for (const double* each : inner.cells) cells[each].second = inner.hash;
    inner = {}, inputs = last_step = 0;
  }

  void leave(Target target, Hash hash) { histories[target].pad(count).add(hash); }

  void end_iteration() {
    for (const auto& [buffer, array] : arrays)
      if (array.is_written && buffer->is_varied && !buffer->is_freed) leave(buffer, array.hash);
    arrays.clear(), cells.clear(), unexplained.clear();
    inputs = last_step = 0, count++;
  }

  // Whether the iterations from `first` on, and all of the later half, treat it alike after `length` of them. Whatever
  // the loop does now and then, it does in that half too.
  bool repeats(Target target, size_t first, size_t length) {
    const auto found = histories.find(target);
    if (found == histories.end()) return true;
    const History& history = found->second.pad(count);
    for (size_t period = 1; period <= (std::min)(length, longest_period) && period < count; period++) {
      const size_t twice = count > 2 * period ? count - 2 * period : 1;
      if (length % period == 0 && history.since[period] <= (std::min)({first, (count - 1) / 2, twice, count - 1 - period})) return true;
    }
    return false;
  }

 private:
  struct Array {
    Hash hash;
    bool is_written = false;
    bool is_known = false;  // Its hash covers what it held before.
  };

  struct History {
    size_t count = 0;
    Hash recent[longest_period] = {};
    size_t since[longest_period + 1] = {};  // For each period, the iteration from which it has held.

    void add(Hash hash) {
      for (size_t period = 1; period <= (std::min)(count, longest_period); period++)
        if (recent[(count - period) % longest_period] != hash) since[period] = count - period + 1;
      recent[count++ % longest_period] = hash;
    }
    // The iterations before `until` left it alone.
    History& pad(size_t until) {
      for (const size_t end = (std::min)(until, count + longest_period); count < end;) add(0);
      return count = until, *this;
    }
  };

  struct InnerLoop {
    int depth = 0;
    bool has_begun = false, has_repeated = false;
    Hash hash = 0;
    std::set<Buffer*> arrays;
    std::vector<const double*> cells;
  } inner;

  size_t count = 0;  // Of the iterations that have ended.
  Hash inputs = 0, last_step = 0;
  std::map<Buffer*, Array> arrays;
  std::map<const double*, std::pair<size_t, Hash>> cells;
  std::vector<const double*> unexplained;
  std::set<Buffer*> ever_written;
  std::map<Target, History> histories;

  void digest(Hash hash) {
    if (inner.depth > 0 && !inner.has_repeated) inner.hash = mix(inner.hash, hash);
  }

  Array& array_of(Buffer* buffer) { return arrays.insert({buffer, {mix(buffer)}}).first->second; }

  // A passive array that the loop carries may count its iterations, so its contents count.
  Hash read(Buffer& buffer) {
    Array& array = array_of(&buffer);
    if (!buffer.is_varied && ever_written.count(&buffer) && !std::exchange(array.is_known, true))
      array.hash = of_bytes(download(buffer.start, buffer.bytes).data(), buffer.bytes);
    return array.hash;
  }
};
