#pragma once

// The work of a kernel's adjoint, done by gathers in the place of atomic sums. It assigns each written array a new shadow.
struct Gather {
  std::function<long long()> workspace_bytes;  // Negative for a launch that it does not serve.
  std::function<void(void*)> run;
};

template <class T> size_t length_from(const T* pointer) {
  const Buffer* buffer = buffer_near(pointer);
  return buffer ? (buffer->start + buffer->bytes - (const char*)pointer) / sizeof(std::conditional_t<std::is_void_v<T>, char, T>) : 0;
}

template <class T> std::remove_cv_t<T>* next_shadow(T* pointer) {
  const Buffer& buffer = *buffer_near(pointer);
  return buffer.spare ? (std::remove_cv_t<T>*)(buffer.spare + ((const char*)pointer - buffer.start)) : shadow(pointer);
}

// No two shadows may overlap, and a written array must not be so large that assigning all of its shadow is the dearer way.
inline bool can_gather(const std::vector<Argument>& arrays) {
  size_t longest_read = 0, longest_written = 0;
  for (const Argument& each : arrays) {
    const Buffer* buffer = record->holding(each.pointer);
    if (!(each.access & (active | writes))) continue;
    const auto meets = [&](const Argument& other) {
      return &other != &each && record->holding(other.pointer) == buffer && ((each.access & writes) || (other.access & active));
    };
    if (!buffer || std::any_of(arrays.begin(), arrays.end(), meets)) return false;
    if ((each.access & active) && buffer->number_size != 0 && buffer->number_size != each.number_size) return false;
    size_t& longest = each.access & writes ? longest_written : longest_read;
    longest = (std::max)(longest, buffer->bytes);
  }
  return longest_written <= 4 * longest_read;
}

// The adjoint that gathers where it can. It stays as it is if the memory for that would take much of the budget.
inline Action with_gather(const std::vector<Argument>& arrays, const Gather& gather, Action adjoint) {
  const long long bytes = can_gather(arrays) ? gather.workspace_bytes() : -1;
  if (bytes < 0) return adjoint;
  std::vector<std::pair<const volatile void*, char**>> outputs;
  std::map<size_t, size_t> taken;
  for (const Argument& each : arrays) {
    if (!(each.access & writes) || !(each.access & active)) continue;
    const size_t size = record->holding(each.pointer)->bytes;
    char*& spare = record->spares[{size, taken[size]++}];
    if (!spare && !record->checkpoints.can_spare(size)) return adjoint;
    if (!spare) spare = record->lasting(size);
    outputs.emplace_back(each.pointer, &spare);
  }
  if (bytes > 0 && !record->checkpoints.can_spare(bytes)) return adjoint;
  char* workspace = bytes > 0 ? record->scratch(bytes) : nullptr;
  return [=] {
    // A snapshot may have another alignment than its array, and a later kernel may have found other numbers in an allocation.
    const auto is_mixed = [](const auto& output) { return 0 > record->holding(output.first)->number_size; };
    const long long now = gather.workspace_bytes();
    if (now < 0 || now > bytes || std::any_of(outputs.begin(), outputs.end(), is_mixed)) return adjoint();
    for (const auto& [pointer, spare] : outputs) record->holding(pointer)->spare = *spare;
    gather.run(workspace), report.gathered++;
    for (const auto& [pointer, spare] : outputs) {
      Buffer& buffer = *record->holding(pointer);
      const size_t offset = (const volatile char*)pointer - buffer.start;
      buffer.spare = nullptr;
      if (offset == 0 && !buffer.name) std::swap(buffer.shadow, *spare);
      else copy_within_device(buffer.shadow + offset, *spare + offset, buffer.bytes - offset);
    }
  };
}

inline void launch(const char* name, const Shape& shape, const std::vector<Argument>& arrays, std::initializer_list<Cell> numbers,
                   Action primal, Action tangent = nullptr, Action adjoint = nullptr, const Trace& trace = {},
                   const Gather& gather = {}) {
  const bool is_active = std::any_of(numbers.begin(), numbers.end(), [](const Cell& cell) { return bool(cell); });
  if (trace.run && !shape.is_empty()) confirm_allocations(name, arrays, trace);
  if (trace.run && (tangent || adjoint)) OverlapTest(name, shape, arrays, trace);
  if (gather.run && record->is_reverse && !shape.is_empty()) adjoint = with_gather(arrays, gather, adjoint);
  record->expect_sums(numbers.size());
  record->perform(name, arrays, {primal, tangent, adjoint, is_active, true});
}
