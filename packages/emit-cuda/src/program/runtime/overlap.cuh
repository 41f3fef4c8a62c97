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
    std::map<Buffer*, std::vector<char>> outputs;
    for (const Argument& each : arrays)
      if (Buffer* output = trace.writes && (each.access & writes) ? record->holding(each.pointer) : nullptr)
        outputs[output] = download(output->start, output->bytes);
    // A kernel reaches a variable by its name without a tag, so whatever starts the allocation has none.
    const bool is_tagged = written.pointer != buffer.start;
    for (const short run : {Probe::clear, Probe::set, Probe::look}) {
      record->tagging = {written.pointer, is_tagged};
      const cudaError_t status = trace.run({(size_t)buffer.start, buffer.bytes, marks, record->overlap, label, run, is_tagged});
      check_launch(status, kernel);
      for (const auto& [output, bytes] : outputs) upload(output->start, bytes.data(), bytes.size());
    }
  }
};

template <class T> T* tagged(T* pointer) {
  const auto [own, is_tagged] = record->tagging;
  return pointer && (pointer == own) == is_tagged ? (T*)((size_t)pointer | Probe::tag) : pointer;
}
template <class T> T tagged(const T& holder, std::initializer_list<size_t> at) { return with_pointers(holder, at, tagged<char>); }
