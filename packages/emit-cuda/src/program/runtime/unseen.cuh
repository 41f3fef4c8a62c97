#pragma once

template <class Byte>
__global__ void add_checksum(size_t count, const Byte* bytes, unsigned long long* sum) {
  unsigned long long own = 0;
  KERNGRAD_EACH(i, count) {
    const unsigned long long mixed = (256 * i + bytes[i]) * 0x9e3779b97f4a7c15;
    own += (mixed ^ mixed >> 29) * 0xbf58476d1ce4e5b9;
  }
  atomicAdd(sum, own);
}

// Lasts for a call of code that is not in the source. That may have been given the caller's memory earlier.
class UnseenCall {
 public:
  // `shares_allocations` says that the caller's pointers may lead to the function's own arrays.
  UnseenCall(const char* what, bool shares_allocations) : what(what) {
    if (!record) return;
    for (const Buffer* each : record->live_buffers(shares_allocations)) arrays.push_back({each, each->write_count, checksum(*each)});
    for (const Span& part : record->cells.given_parts()) numbers.emplace_back(part, std::string(part.start, part.end()));
    for (const auto& bytes : record->guarded) guarded.emplace_back(bytes, bytes());
  }
  UnseenCall(const UnseenCall&) = delete;

  // The failure is reported when the primal has returned.
  ~UnseenCall() {
    const auto is_changed = [](const Array& each) { return each.buffer->write_count == each.write_count && checksum(*each.buffer) != each.sum; };
    const auto has_old_cells = [](const auto& each) {
      const auto& [part, bytes] = each;
      const std::vector<Span> now = record->cells.parts_in(part.start, part.end());
      return now.size() == 1 && now[0].cells == part.cells && now[0].count == part.count && memcmp(part.start, bytes.data(), bytes.size());
    };
    const auto differs = [](const auto& each) { return each.first() != each.second; };
    try {
      if (std::any_of(arrays.begin(), arrays.end(), is_changed) || std::any_of(numbers.begin(), numbers.end(), has_old_cells) ||
          std::any_of(guarded.begin(), guarded.end(), differs))
        fail(std::string(what) + " changes memory that the function uses, in code that has no definition. Give its source with --include.");
    } catch (const Error&) {
    }
  }

 private:
  struct Array {
    const Buffer* buffer;
    size_t write_count;
    unsigned long long sum;
  };
  const char* const what;
  std::vector<Array> arrays;
  std::vector<std::pair<Span, std::string>> numbers;
  std::vector<std::pair<std::function<std::string()>, std::string>> guarded;

  static unsigned long long checksum(const Buffer& buffer) {
    const auto sum = (unsigned long long*)record->flags();
    check(cudaDeviceSynchronize(), "a kernel of the forward sweep");
    clear(sum, sizeof *sum);
    run("a checksum", add_checksum<unsigned char>, shape_for(buffer.bytes / 64 + 1), buffer.bytes, (const unsigned char*)buffer.start, sum);
    return download(sum);
  }
};
