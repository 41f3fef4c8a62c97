#pragma once

// A kernel's derivatives are wrong if it reaches through one argument what it writes through another. No length tells
// that, as parts of an array may be interleaved. So where two arguments share an allocation, a trace of the kernel runs first.
struct Trace {
  std::function<cudaError_t(Probe)> run;
  bool writes = false;
  // All that its addresses depend on, unless the contents of an array have a say.
  std::function<std::string()> key = nullptr;
};

template <class... A> std::string bytes_of_all(const A&... values) {
  return (std::string() + ... + std::string((const char*)&values, sizeof values));
}

// Runs a trace in which `probe` follows one argument, and leaves the arrays as they were.
inline void run_trace(const char* kernel, const std::vector<Argument>& arrays, const Trace& trace, const Argument& own, const Probe& probe) {
  std::map<Buffer*, std::vector<char>> outputs;
  for (const Argument& each : arrays)
    if (Buffer* output = trace.writes && (each.access & writes) ? record->holding(each.pointer) : nullptr)
      outputs[output] = download(output->start, output->bytes);
  record->tagging = {own.pointer, probe.is_tagged};
  check_launch(trace.run(probe), kernel);
  for (const auto& [output, bytes] : outputs) upload(output->start, bytes.data(), bytes.size());
}

// The end of one allocation may be the start of the next, and `u - 1` may lie in the one before. So a trace shows once that
// an argument reaches the allocation which it points into, unless it is the start of one that has no such neighbour.
inline void confirm_allocations(const char* kernel, const std::vector<Argument>& arrays, const Trace& trace) {
  constexpr size_t confirmed = size_t(-1);
  for (const Argument& each : arrays) {
    const Buffer* buffer = record->find(each.pointer);
    if (!buffer || buffer->is_symbol) continue;
    const bool is_start = each.pointer == buffer->start;
    size_t& count = record->unconfirmed[{kernel, each.name, buffer, is_start}];
    // A launch may not touch the array at all. Then it is tried again, ever more seldom.
    if (count == confirmed || (++count, count & (count - 1))) continue;
    char* start;
    size_t bytes;
    std::array<int, 2> found = {0, 1};
    if (!is_start || find_allocation(buffer->start - 1, &start, &bytes)) {
      clear(record->flags(), sizeof found);
      run_trace(kernel, arrays, trace, each, {(size_t)buffer->start, buffer->bytes, nullptr, (int*)record->flags(), 0, Probe::locate, true});
      found = download((const std::array<int, 2>*)record->flags());
    }
    if (found[1]) count = confirmed;
    else if (found[0])
      fail(std::string(kernel) + ": " + each.name + " points into another allocation than the one that the kernel reaches through it. " +
           "Give the kernel the array's start, and the offset as an index.");
  }
}

class OverlapTest {
 public:
  OverlapTest(const char* kernel, const Shape& shape, const std::vector<Argument>& arrays, const Trace& trace)
      : kernel(kernel), arrays(arrays), trace(trace) {
    if (shape.is_empty() || std::none_of(arrays.begin(), arrays.end(), [&](const Argument& each) { return may_overlap(each); })) return;
    if (trace.key && !record->traced.emplace(kernel, bytes_of_all(shape) + trace.key()).second) return;
    for (const Argument& each : arrays)
      if (may_overlap(each)) test(each);
  }

 private:
  const char* kernel;
  const std::vector<Argument>& arrays;
  const Trace& trace;

  bool may_overlap(const Argument& written) const {
    const Buffer* buffer = written.access & writes ? record->holding(written.pointer) : nullptr;
    const auto is_other = [&](const Argument& other) { return other.pointer != written.pointer && record->holding(other.pointer) == buffer; };
    return buffer && std::any_of(arrays.begin(), arrays.end(), is_other);
  }

  // The verdict is read after the primal, so that nothing waits for it here.
  int label_for(const Argument& written) {
    if (!record->overlap) {
      clear(record->overlap = (int*)record->lasting(sizeof(int)), sizeof(int));
      record->conditions.push_back([] {
        if (const int label = download(record->overlap))
          fail(record->suspects[label - 1] + " overlaps another argument in part. Give the kernel one pointer, and the offset as an index.");
      });
    }
    std::vector<std::string>& names = record->suspects;
    const std::string name = std::string(kernel) + ": " + written.name;
    if (std::find(names.begin(), names.end(), name) == names.end()) names.push_back(name);
    return 1 + int(std::find(names.begin(), names.end(), name) - names.begin());
  }

  void test(const Argument& written) {
    const Buffer& buffer = *record->holding(written.pointer);
    const int label = label_for(written);
    char* marks = record->scratch(buffer.bytes);
    // A kernel reaches a variable by its name without a tag, so whatever starts the allocation has none.
    const bool is_tagged = written.pointer != buffer.start;
    for (const short run : {Probe::clear, Probe::set, Probe::look})
      run_trace(kernel, arrays, trace, written, {(size_t)buffer.start, buffer.bytes, marks, record->overlap, label, run, is_tagged});
  }
};

template <class T> T* tagged(T* pointer) {
  const auto [own, is_tagged] = record->tagging;
  return pointer && (pointer == own) == is_tagged ? (T*)((size_t)pointer | Probe::tag) : pointer;
}
template <class T> T tagged(const T& holder, std::initializer_list<size_t> at) { return with_pointers(holder, at, tagged<char>); }
