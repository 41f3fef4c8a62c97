#pragma once

// The tangent or the adjoint of one value on the host. A constant has none.
using Cell = std::shared_ptr<double>;

inline Cell cell_after(const Cell& first, size_t count) { return first ? Cell(first, first.get() + count) : Cell(); }

// Zero times anything is zero.
inline double product(double a, double b) { return a == 0 || b == 0 ? 0 : a * b; }

// Element i of an array of floats or of doubles, by the size of its elements.
inline double number_at(const void* array, size_t i, int size) {
  return size == 4 ? ((const float*)array)[i] : ((const double*)array)[i];
}
inline void set_number(void* array, size_t i, int size, double to) {
  if (size == 4) ((float*)array)[i] = float(to);
  else ((double*)array)[i] = to;
}

using Numbers = std::vector<double>;

inline void append(Numbers& numbers, const std::vector<char>& bytes, int size) {
  for (size_t i = 0; i < bytes.size() / size; i++) numbers.push_back(number_at(bytes.data(), i, size));
}

inline bool has_nan(const Numbers& numbers) {
  return std::any_of(numbers.begin(), numbers.end(), [](double each) { return std::isnan(each); });
}

// Consecutive numbers in host memory, with consecutive cells.
struct Span {
  const char* start;
  size_t count;
  int size;
  Cell cells;
  const char* end() const { return start + count * size; }
  Span part(const char* from, const char* to) const {
    return {from, size_t(to - from) / size, size, cell_after(cells, size_t(from - start) / size)};
  }
};

// A loop that finds a root is told of all that happens while it runs.
struct Observer {
  // Of a loop that active numbers may end.
  enum Event { starts, iterates, ends };
  virtual void in_inner_loop(Event event) = 0;
  virtual void made(const Span& cells) = 0;
  virtual void read(const Span& part) = 0;
  virtual void forgot(const char* from, const char* to) = 0;
  // The passive values and the active numbers that the next step takes besides its arrays.
  virtual void takes(const void* bytes, size_t count) = 0;
  virtual void takes(const Cell& cell) = 0;
  // The cell that was made last is the result of arithmetic. An operand counts by its value if it has no cell.
  virtual void computed(const Cell& result, const char* operation, const Cell& a, double x, const Cell& b, double y) = 0;
  virtual void will_perform(const char* what, const std::vector<Argument>& arguments, const std::vector<Use>& uses, bool reads_varied) = 0;
  // Only in a tangent.
  virtual void ran(const Action& action) = 0;

 protected:
  ~Observer() = default;
};

// The cells of the numbers in host memory, by address, so that an active number has the layout of a plain one.
class Cells {
 public:
  struct Statement {
    Cell result;
    Cell inputs[2];
    double partials[2];
  };

  // What has been written lately, on the host and on the device.
  struct Journal {
    using Ranges = std::set<std::pair<const char*, const char*>>;
    Ranges ranges;
    std::set<Buffer*> arrays;
  };

  bool is_reverse = false;
  std::vector<Journal*> journals;
  Observer* observer = nullptr;

  Cell make(size_t count) const {
    const Cell cells = count == 1 ? std::make_shared<double>(0.0)
                                  : Cell((double*)calloc(count + 1, sizeof(double)), [](double* block) { free(block); });
    if (!cells) fail("the host is out of memory");
    if (observer) observer->made({nullptr, count, 0, cells});
    return cells;
  }

  // Does a piece of a tangent.
  template <class Work>
  void advance(const Work& work) const {
    work();
    if (observer) observer->ran(work);
  }

  void forget(const void* address, size_t bytes) {
    const char *from = (const char*)address, *to = from + bytes;
    if (observer) observer->forgot(from, to);
    for (Journal* each : journals) each->ranges.emplace(from, to);
    for (auto each = first_in(from); each != spans.end() && each->first < to;) {
      const Span span = each->second;
      each = spans.erase(each);
      if (span.start < from) spans.emplace(span.start, span.part(span.start, from));
      if (span.end() > to) spans.emplace(to, span.part(to, span.end()));
    }
  }

  // For new memory.
  void place(const Span& span) {
    forget(span.start, span.count * span.size);
    if (span.count > 0 && (span.cells || !arrays.empty())) spans.emplace(span.start, span);
  }

  void write(const Span& span) {
    adopt_gaps(span.start, span.end(), span.size);
    place(span);
  }

  // The active parts of an array.
  std::vector<Span> read(const void* address, size_t count, int size) {
    const char *from = (const char*)address, *to = from + count * size;
    adopt_gaps(from, to, size);
    const std::vector<Span> parts = parts_in(from, to);
    for (const Span& part : parts) {
      if (part.size != size) fail("active numbers on the host are read as another type");
      if (observer) observer->read(part);
    }
    return parts;
  }

  std::vector<Span> parts_in(const char* from, const char* to) {
    std::vector<Span> parts;
    for (auto each = first_in(from); from < to && each != spans.end() && each->first < to; ++each)
      if (const Span& span = each->second; span.cells) parts.push_back(span.part((std::max)(from, span.start), (std::min)(to, span.end())));
    return parts;
  }

  // The active numbers in these ranges, as arrays. A few neighbours are separate variables.
  std::vector<std::vector<Span>> runs_in(const Journal::Ranges& ranges) {
    std::vector<std::vector<Span>> runs, result;
    const char* end = nullptr;
    for (const auto& [from, to] : ranges)
      for (const Span& part : parts_in((std::max)(from, end), to)) {
        if (part.start != end) runs.emplace_back();
        runs.back().push_back(part), end = part.end();
      }
    for (const std::vector<Span>& run : runs) {
      if (run.back().end() - run[0].start > 16 * run[0].size) result.push_back(run);
      else for (const Span& part : run)
        for (const char* at = part.start; at < part.end(); at += part.size) result.push_back({part.part(at, at + part.size)});
    }
    return result;
  }

  Cell cell_at(const void* address, int size) {
    const auto parts = read(address, 1, size);
    return parts.empty() ? Cell() : parts[0].cells;
  }

  // The cell of a result, given its operands' cells, its partial derivatives, and for an observer the operands' values.
  Cell combine(const Cell& a, double by_a, const Cell& b = {}, double by_b = 0, const char* operation = "", double x = 0, double y = 0) {
    if (!a && !b) return {};
    Cell result = make(1);
    if (observer) observer->computed(result, operation, a, x, b, y);
    if (is_reverse) statements.push_back({result, {a, b}, {by_a, by_b}});
    else advance([=] { *result = (a ? product(by_a, *a) : 0) + (b ? product(by_b, *b) : 0); });
    return result;
  }

  // Holds cells for the reverse sweep, but lets go of many that nothing has used, such as those of a field that only
  // went to a file.
  std::shared_ptr<Cell> hold(const Cell& cells, size_t count) {
    auto holder = std::make_shared<Cell>(cells);
    if (count < 4096) return holder;
    for (auto& each : recent)
      if (each->use_count() == 1) each->reset();
    if (recent.size() == 16) recent.erase(recent.begin());
    recent.push_back(holder);
    return holder;
  }

  size_t statement_count() const { return statements.size(); }
  std::vector<Statement> statements_in(size_t first, size_t end) const { return {statements.begin() + first, statements.begin() + end}; }
  void append(const std::vector<Statement>& more) { statements.insert(statements.end(), more.begin(), more.end()); }
  bool are_zero_from(size_t first) const {
    return std::all_of(statements.begin() + first, statements.end(), [](const Statement& each) { return *each.result == 0; });
  }

  void reverse_until(size_t count) {
    for (; statements.size() > count; statements.pop_back()) {
      const Statement& last = statements.back();
      for (int i = 0; i < 2; i++)
        if (last.inputs[i]) *last.inputs[i] += product(last.partials[i], *last.result);
    }
  }

  // Takes in an array of the caller's whose length is not known, part by part as the primal reaches it.
  void expect(const void* array, const void* shadow) {
    if (!array) return;
    const auto [entry, is_new] = arrays.emplace((const char*)array, (char*)shadow);
    if (!is_new && entry->second != shadow) fail("one host array is given twice, with different shadows");
  }

  // Takes in the caller's numbers. A null shadow makes them constants.
  void adopt(const void* address, const void* shadow, size_t count, int size, bool restores) {
    const char* from = (const char*)address;
    if (auto other = first_in(from); count > 0 && other != spans.end() && other->first < from + count * size) {
      for (const Given& each : given)
        if (each.span.start == from && each.span.count == count && each.shadow == shadow) return;
      fail("two arguments share host memory, but not their shadows");
    }
    // These are inputs, whichever iteration comes to them first.
    Observer* const watching = std::exchange(observer, nullptr);
    const Span span{from, count, size, shadow ? make(count) : Cell()};
    observer = watching;
    for (size_t i = 0; shadow && !is_reverse && i < count; i++) span.cells.get()[i] = number_at(shadow, i, size);
    given.push_back({span, (char*)shadow, restores ? std::string(from, count * size) : std::string()});
    if (count > 0) spans.emplace(from, span);
  }

  std::vector<Span> given_parts() {
    std::vector<Span> parts;
    for (const Given& each : given)
      for (const Span& part : parts_in(each.span.start, each.span.end())) parts.push_back(part);
    return parts;
  }

  bool is_given(const char* from, const char* to) const {
    const auto overlaps = [=](const Given& each) { return (std::max)(from, each.span.start) < (std::min)(to, each.span.end()); };
    return std::any_of(given.begin(), given.end(), overlaps) || arrays.lower_bound(from) != arrays.lower_bound(to);
  }

  // For each of the caller's numbers that the primal changed: gives out its tangent, or takes in its seed.
  void exchange_outputs() {
    for (const Given& each : given) {
      const int size = each.span.size;
      for (size_t i = 0; each.shadow && i < each.span.count; i++) {
        const Cell last = cell_at(each.span.start + i * size, size);
        if (last.get() == each.span.cells.get() + i) continue;
        if (is_reverse && last) *last += number_at(each.shadow, i, size);
        set_number(each.shadow, i, size, !is_reverse && last ? *last : 0);
      }
    }
  }

  bool gave_nan() const {
    for (const auto& [span, shadow, contents] : given)
      for (size_t i = 0; shadow && i < span.count; i++)
        if (std::isnan(number_at(shadow, i, span.size))) return true;
    return false;
  }

  void add_gradients() {
    for (const auto& [span, shadow, contents] : given)
      for (size_t i = 0; shadow && i < span.count; i++)
        set_number(shadow, i, span.size, number_at(shadow, i, span.size) + span.cells.get()[i]);
  }

  void restore() {
    for (const auto& [span, shadow, contents] : given)
      if (!contents.empty() && memcmp(span.start, contents.data(), contents.size()) != 0)
        memcpy((void*)span.start, contents.data(), contents.size());
  }

 private:
  struct Given {
    Span span;
    char* shadow;
    std::string contents;
  };
  std::map<const char*, Span> spans;
  std::map<const char*, char*> arrays;
  std::vector<Statement> statements;
  std::vector<Given> given;
  std::vector<std::shared_ptr<Cell>> recent;

  std::map<const char*, Span>::iterator first_in(const char* from) {
    auto next = spans.upper_bound(from);
    return next != spans.begin() && std::prev(next)->second.end() > from ? std::prev(next) : next;
  }

  // While arrays are expected, every number that the primal makes has a span. So any other belongs to one of them.
  void adopt_gaps(const char* from, const char* to, int size) {
    while (!arrays.empty() && from < to) {
      const auto next = first_in(from);
      if (next != spans.end() && next->first <= from) {
        from = next->second.end();
        continue;
      }
      const char* end = next == spans.end() ? to : (std::min)(to, next->first);
      const auto after = arrays.upper_bound(from);
      if (after == arrays.begin()) fail("the function reaches before the start of a host array");
      const auto [array, shadow] = *std::prev(after);
      adopt(from, shadow ? shadow + (from - array) : nullptr, size_t(end - from) / size, size, true);
      from = end;
    }
  }
};
