#pragma once

// A kernel's derivatives are wrong if it reaches through one argument what it writes through another. No length tells
// that, as parts of an array may be interleaved. So the kernel runs twice on trial, with the written argument diverted to
// a copy: once to see what it writes there, and once with NaNs in those places for its other arguments to find.
class OverlapTrial {
 public:
  static void check_launch(const char* kernel, const std::vector<Argument>& arrays, const Action& primal) {
    for (const Argument& written : arrays) {
      Buffer* buffer = (written.access & writes) && written.number_size > 0 ? record->find(written.pointer) : nullptr;
      for (const Argument& other : arrays) {
        if (!buffer || other.pointer == written.pointer || !buffer->holds((const void*)other.pointer)) continue;
        static KERNGRAD_PER_THREAD std::map<std::pair<const char*, const char*>, std::set<ptrdiff_t>> passed;
        auto& distances = passed[{kernel, written.name}];
        const ptrdiff_t distance = (const volatile char*)other.pointer - (const volatile char*)written.pointer;
        const auto is_nearer = [=](ptrdiff_t each) { return std::abs(each) <= std::abs(distance); };
        if (distances.count(distance) || std::count_if(distances.begin(), distances.end(), is_nearer) >= most_trials) continue;
        if (OverlapTrial(arrays, written, *buffer).finds_overlap(primal))
          fail(std::string(kernel) + ": " + written.name + " overlaps another argument in part. Give the kernel one pointer, and the offset as an index.");
        distances.insert(distance);
      }
    }
  }

  OverlapTrial(const OverlapTrial&) = delete;
  ~OverlapTrial() {
    record->diverted = {};
    for (const auto& [each, bytes] : entry) cudaMemcpy(each->start, bytes.data(), bytes.size(), cudaMemcpyHostToDevice);
    record->pool.give_back(copy, buffer.bytes);
  }

 private:
  using Bytes = std::vector<char>;
  // A trial copies whole arrays, so a launch that moves along one does not get a trial at every place.
  static constexpr int most_trials = 4;
  static constexpr char nan_byte = char(0xff);

  Buffer& buffer;
  const int size;
  std::map<Buffer*, Bytes> entry;
  std::map<Buffer*, int> sizes;
  Bytes blank;
  char* copy;

  OverlapTrial(const std::vector<Argument>& arrays, const Argument& written, Buffer& of) : buffer(of), size(written.number_size) {
    bool is_read = false;
    for (const Argument& each : arrays) {
      is_read |= each.pointer == written.pointer && (each.access & reads);
      Buffer* output = each.access & writes ? record->find(each.pointer) : nullptr;
      if (output && !entry.count(output)) entry[output] = download(output->start, output->bytes), sizes[output] = each.number_size;
    }
    blank = is_read ? entry[&buffer] : Bytes(buffer.bytes, nan_byte);
    record->make_room(Pool::cost(buffer.bytes));
    copy = record->pool.take(buffer.bytes);
    record->diverted = {written.pointer, copy + ((const volatile char*)written.pointer - buffer.start)};
  }

  // The arrays that the kernel leaves, with the copy under null.
  std::map<Buffer*, Bytes> outputs_from(const Bytes& contents, const Action& primal) {
    for (const auto& [each, bytes] : entry) upload(each->start, (each == &buffer ? contents : bytes).data(), bytes.size());
    upload(copy, blank.data(), blank.size());
    primal();
    std::map<Buffer*, Bytes> outputs{{nullptr, download(copy, buffer.bytes)}};
    for (const auto& each : entry) outputs[each.first] = download(each.first->start, each.first->bytes);
    return outputs;
  }

  bool finds_overlap(const Action& primal) {
    Bytes poisoned = entry[&buffer];
    std::map<Buffer*, Bytes> expected = outputs_from(poisoned, primal);
    const Bytes& written = expected[nullptr];
    Bytes& untouched = expected[&buffer];
    for (size_t at = 0; at + size <= buffer.bytes; at += size)
      if (memcmp(&written[at], &blank[at], size) != 0) memset(&poisoned[at], nan_byte, size), memset(&untouched[at], nan_byte, size);
    sizes[nullptr] = sizes[&buffer] = size;
    for (const auto& [each, bytes] : outputs_from(poisoned, primal)) {
      const int width = sizes[each];
      const char* first = expected[each].data();
      for (size_t i = 0; width >= 4 && i < bytes.size() / width; i++)
        if (std::isnan(number_at(bytes.data(), i, width)) != std::isnan(number_at(first, i, width))) return true;
    }
    return false;
  }
};

inline void launch(const char* name, const std::vector<Argument>& arrays, std::initializer_list<Cell> numbers,
                   Action primal, Action tangent = nullptr, Action adjoint = nullptr) {
  const bool is_active = std::any_of(numbers.begin(), numbers.end(), [](const Cell& cell) { return bool(cell); });
  if (tangent || adjoint) OverlapTrial::check_launch(name, arrays, primal);
  record->expect_sums(numbers.size());
  record->perform(name, arrays, {primal, tangent, adjoint, is_active, true});
}
