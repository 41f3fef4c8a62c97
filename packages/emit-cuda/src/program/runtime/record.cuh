#pragma once

// The forward sweep. A tangent carries out each step as it comes. An adjoint also records it, and keeps checkpoints.
class Record {
 public:
  const bool is_reverse;
  Pool pool;
  Cells cells;
  std::vector<Step> steps;
  Checkpoints checkpoints{pool};
  // For the adjoints of the numbers that a kernel takes by value.
  char* sums = nullptr;
  // For the tests of overlap: the launches that have had one, the written argument of the present one and whether that has
  // the tag, the arguments that were tested, and the number of one that failed.
  std::set<std::pair<const char*, std::string>> traced;
  std::pair<const volatile void*, bool> tagging;
  std::vector<std::string> suspects;
  int* overlap = nullptr;
  // How often each argument of each kernel has pointed at each allocation, at its start or not, without showing that it uses it.
  std::map<std::tuple<const char*, const char*, const Buffer*, bool>, size_t> unconfirmed;
  // The sizes of the primal's allocations for active numbers on the host.
  std::map<const void*, size_t> host_blocks;
  // The blocks that gathers swap with shadows, by their size and their number.
  std::map<std::pair<size_t, size_t>, char*> spares;
  // Of the budget, for the adjoints of loops that find roots.
  size_t set_aside = 0;
  // Why some tangents were made NaN, which is an error if one of them reaches an output.
  std::set<std::string> doubts;
  // It is told where active numbers are written. A string is neither a file nor a stream.
  std::function<void(FILE*, std::ios*)> on_output;
  // The caller's numbers on the host that code without a definition must leave alone, as their bytes.
  std::vector<std::function<std::string()>> guarded;
  // The innermost loop whose exit active numbers may decide.
  class ExitWatch* watch = nullptr;
  class SkipTest* skip_test = nullptr;
  // How many active numbers have been compared, and the last over its tolerance, if that was small.
  size_t comparisons = 0;
  double nearness = NAN;
  bool is_within() const { return std::fabs(nearness) <= 1; }
  // Set while the observer is that of a loop without a mark, which can do without it.
  Action drop_observer;
  // For each solver inside a marked loop, and each thing that it writes: a sketch of its last result, and its largest size.
  std::map<std::pair<const char*, const void*>, std::pair<Numbers, double>> inner_solutions;
  // These run after the primal, after the reverse sweep, and last of all, even after a failure.
  std::vector<Action> conditions, endings, cleanups;

  explicit Record(bool reverse) : is_reverse(reverse) {
    cells.is_reverse = reverse;
    if (!reverse) return;
    size_t free_bytes = 0, total_bytes = 0;
    if (budget == 0) check(cudaMemGetInfo(&free_bytes, &total_bytes), "cudaMemGetInfo");
    pool.limit = budget > 0 ? budget : free_bytes / 2;
  }

  [[noreturn]] void fail_on_doubts() const {
    std::string message;
    for (const std::string& each : doubts) message += (message.empty() ? "" : " Or ") + each;
    fail(message);
  }

  // Whether a marked loop is running. Any other stops observing.
  bool insists_on_observer() {
    if (drop_observer) std::exchange(drop_observer, nullptr)();
    return cells.observer;
  }

  Buffer* known(const volatile void* pointer) {
    auto after = buffers.upper_bound((char*)pointer);
    Buffer* last = after == buffers.begin() ? nullptr : &std::prev(after)->second;
    return last && last->holds((const void*)pointer) ? last : nullptr;
  }

  // Null for host memory.
  Buffer* find(const volatile void* pointer) {
    if (Buffer* buffer = known(pointer)) return buffer;
    char* start;
    size_t bytes;
    return pointer && find_allocation((const void*)pointer, &start, &bytes) ? &add(start, bytes) : nullptr;
  }

  // A pointer may also be just past its array.
  Buffer* holding(const volatile void* pointer) {
    Buffer* buffer = find(pointer);
    return buffer || !pointer ? buffer : find((const volatile char*)pointer - 1);
  }

  Buffer& add(char* start, size_t bytes) {
    Buffer& buffer = buffers[start];
    if (!buffer.start) buffer.start = start, buffer.bytes = bytes;
    return buffer;
  }

  // Memory that lasts until the companion returns.
  char* lasting(size_t bytes) {
    checkpoints.make_room(Pool::cost(bytes));
    return pool.take_for_good(bytes);
  }

  // Eight bytes in which a test's kernel leaves its answer.
  char* flags() { return flag_bytes ? flag_bytes : flag_bytes = lasting(8); }

  std::vector<const Buffer*> live_buffers(bool with_own) const {
    std::vector<const Buffer*> found;
    for (const auto& [start, buffer] : buffers)
      if ((with_own || !buffer.is_own) && !buffer.is_freed) found.push_back(&buffer);
    return found;
  }

  // Memory that any one step may use as it likes.
  char* scratch(size_t bytes) {
    const auto found = scratches.lower_bound(bytes);
    return found != scratches.end() ? found->second : scratches.emplace(bytes, lasting(bytes)).first->second;
  }

  void set_aside_at_least(size_t bytes) {
    if (bytes <= set_aside) return;
    checkpoints.make_room(bytes - set_aside);
    pool.charge(bytes - set_aside);
    set_aside = bytes;
  }

  void expect_sums(size_t count) {
    if (!is_reverse || count <= sum_count) return;
    sum_count = Pool::cost(8 * count) / 8;
    sums = lasting(8 * sum_count);
  }

  void give_shadow(Buffer& buffer) {
    if (buffer.shadow) return;
    buffer.shadow = lasting(buffer.bytes);
    check(cudaMemsetAsync(buffer.shadow, 0, buffer.bytes, 0), "clearing a shadow");
  }

  // An output depends on whatever the step reads. `what` names the step in messages.
  void perform(const char* what, const std::vector<Argument>& arguments, Rule rule) {
    std::vector<Use> uses;
    bool reads_varied = rule.has_active_number, touches_varied = false;
    for (const Argument& argument : arguments) {
      if (!argument.pointer) continue;
      Buffer& buffer = buffer_for(what, argument);
      buffer.note_numbers(argument.number_size);
      reads_varied |= buffer.is_varied && (argument.access & reads);
      touches_varied |= buffer.is_varied;
      auto same = std::find_if(uses.begin(), uses.end(), [&](const Use& use) { return use.buffer == &buffer; });
      if (same == uses.end()) uses.push_back({&buffer, argument.access, buffer.in_place});
      else same->access = (same->access | argument.access) & ~replaces;
    }
    const bool has_derivative = (reads_varied || touches_varied) && (is_reverse ? rule.adjoint : rule.tangent);
    for (Use& use : uses) {
      if (!has_derivative) use.access &= ~(adjoint_reads | adjoint_writes);
      if (has_derivative && (use.access & active)) give_shadow(*use.buffer);
    }
    if (is_reverse) checkpoints.save_before(steps.size(), uses);
    if (cells.observer) cells.observer->will_perform(what, arguments, uses, reads_varied);
    const Action& action = !is_reverse && has_derivative ? rule.tangent : rule.run;
    if (action) is_reverse ? action() : cells.advance(action);
    report.launches += rule.is_launch;
    for (const Use& use : uses) {
      if (use.access & replaces) use.buffer->is_varied = false;
      for (Cells::Journal* journal : cells.journals)
        if (use.access & writes) journal->arrays.insert(use.buffer);
      use.buffer->write_count += bool(use.access & writes);
      if ((use.access & writes) && (use.access & active)) use.buffer->is_varied |= reads_varied;
    }
    if (is_reverse) append({uses, rule.run, has_derivative ? rule.adjoint : nullptr, 0, rule.is_launch});
  }

  // A step of the reverse sweep alone.
  void on_the_way_back(Action adjoint) {
    if (is_reverse) append({{}, nullptr, std::move(adjoint), 0, false});
  }

  // A replay needs each array at its old address. So nothing is freed early, and what the primal frees is used again.
  cudaError_t allocate(void** result, size_t bytes, const std::function<cudaError_t()>& for_real, const void* kind) {
    auto found = freed.find({bytes, kind});
    if (found != freed.end()) {
      *result = found->second->start;
      freed.erase(found);
    } else {
      check(for_real(), "an allocation of the primal's");
      if (bytes == 0) return cudaSuccess;
      allocated_bytes += bytes;
    }
    live_bytes += bytes;
    most_live_bytes = (std::max)(most_live_bytes, live_bytes);
    Buffer& buffer = add((char*)*result, bytes);
    buffer.is_own = true, buffer.is_freed = false, buffer.number_size = 0;
    buffer.kind = kind;
    charge_excess();
    const auto clear = [&buffer] { check(cudaMemsetAsync(buffer.shadow, 0, buffer.bytes, 0), "clearing a shadow"); };
    perform("an allocation", {{"its result", buffer.start, writes | replaces | active}}, {nullptr, clear, clear});
    return cudaSuccess;
  }

  // Destructors call this, so it throws nothing.
  cudaError_t release(const void* pointer) {
    if (!pointer) return cudaSuccess;
    Buffer* buffer = find(pointer);
    if (!buffer || buffer->start != pointer || buffer->is_freed) return cudaErrorInvalidValue;
    buffer->is_freed = true;
    if (!buffer->is_own) return cudaSuccess;
    freed.emplace(std::make_pair(buffer->bytes, buffer->kind), buffer);
    live_bytes -= buffer->bytes;
    return cudaSuccess;
  }

  // Puts back what the primal overwrote, if `restores`, and frees what it is done with.
  void close(bool restores, bool frees_leftovers) noexcept {
    for (auto& [start, buffer] : buffers) {
      const auto first = restores && !buffer.is_own && buffer.in_place != 0 ? buffer.snapshot_of(0) : nullptr;
      if (first && first->data) cudaMemcpyAsync(start, first->data, buffer.bytes, cudaMemcpyDeviceToDevice, 0);
    }
    cudaDeviceSynchronize();
    for (const Action& each : cleanups) each();
    for (auto& [start, buffer] : buffers)
      if (buffer.is_own ? buffer.is_freed || frees_leftovers : buffer.is_freed && !restores) cudaFree(start);
  }

 private:
  std::map<char*, Buffer> buffers;
  std::multimap<std::pair<size_t, const void*>, Buffer*> freed;
  std::map<size_t, char*> scratches;
  char* flag_bytes = nullptr;
  size_t sum_count = 0;
  // Of the primal's allocations.
  size_t allocated_bytes = 0, live_bytes = 0, most_live_bytes = 0, excess_bytes = 0;

  // What the primal's allocations take beyond the most that they take in the primal counts against the budget.
  void charge_excess() {
    if (allocated_bytes - most_live_bytes <= excess_bytes) return;
    const size_t more = allocated_bytes - most_live_bytes - excess_bytes;
    checkpoints.make_room(more);
    pool.charge(more);
    excess_bytes += more;
  }

  Buffer& buffer_for(const char* what, const Argument& argument) {
    const auto blame = [&](const char* problem) { fail(std::string(what) + ": " + argument.name + problem); };
    Buffer* buffer = holding(argument.pointer);
    if (!buffer) blame(" does not point into device memory");
    if (buffer->is_varied && !(argument.access & active))
      blame(" was taken to be passive, but shares its allocation with active data. Give it an allocation of its own.");
    return *buffer;
  }

  void append(Step step) {
    const size_t index = steps.size();
    for (const Use& use : step.uses) {
      if (!(use.access & replaces)) use.buffer->read_until = index + 1;
      if (!(use.access & writes)) continue;
      use.buffer->writes.push_back(index);
      use.buffer->in_place = index + 1;
    }
    step.statements = cells.statement_count();
    steps.push_back(std::move(step));
  }
};

// That of the companion which is running.
inline KERNGRAD_PER_THREAD Record* record = nullptr;
