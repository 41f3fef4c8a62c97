#pragma once

// An object of the source's type, as the copy of that type that has the same layout.
template <class To, class From>
To& view(From& object) {
  static_assert(sizeof(To) == sizeof(From), "a copy of a class has the layout of the class");
  void* volatile address = (void*)std::addressof(object);
  std::atomic_signal_fence(std::memory_order_seq_cst);
  return *(std::remove_reference_t<To>*)address;
}

template <class T, size_t N> using Array = T[N];

template <class T> struct IsPlain : std::bool_constant<std::is_trivially_copyable_v<T> || IsNumber<T>::value> {};
template <class T> struct IsPlain<std::vector<T>> : IsPlain<T> {};
template <class T, size_t N> struct IsPlain<std::array<T, N>> : IsPlain<T> {};

template <class T> constexpr bool is_owner = false;
template <class T> constexpr bool is_owner<std::unique_ptr<T>> = true;
template <class T> constexpr bool is_owner<std::shared_ptr<T>> = true;

enum Mode { forward, reverse };

// One call of a companion. However that ends, it frees what was taken, and an adjoint puts back what was changed.
class Sweep {
 public:
  explicit Sweep(Mode mode) : own(mode == reverse) {
    if (record) throw Error("a companion was called from inside another");
    first_error.clear();
    report = {};
    check(cudaDeviceSynchronize(), "earlier work on the device");
    record = &own;
  }
  Sweep(const Sweep&) = delete;

  ~Sweep() {
    record = nullptr;
    for (; !restorers.empty(); restorers.pop_back()) restorers.back()();
    restore_owners();
    if (own.is_reverse) own.cells.restore();
    own.close(own.is_reverse, own.is_reverse && keeps_everything);
    std::atomic_signal_fence(std::memory_order_seq_cst);
  }

  // Host state for an adjoint to put back.
  template <class T>
  void keep(T& object) {
    if constexpr (std::is_const_v<T>) {
    } else if constexpr (std::is_trivially_copyable_v<T> || IsNumber<T>::value) {
      keep_bytes(object);
    } else if constexpr (std::is_array_v<T>) {
      for (auto& each : object) keep(each);
    } else if constexpr (IsPlain<T>::value || std::is_same_v<T, std::string>) {
      restorers.push_back([&object, old = object] { object = old; });
    } else if constexpr (is_owner<T>) {
      owners[(char*)&object].assign((const char*)&object, sizeof(T));
    } else if constexpr (!std::is_base_of_v<std::ios_base, T>) {
      keeps_everything = false;
    }
  }

  // An object that holds only numbers and plain pointers.
  template <class T>
  void keep_bytes(T& object) {
    void* address = (void*)std::addressof(object);
    restorers.push_back([address, old = std::string((const char*)address, sizeof(T))] {
      if (memcmp(address, old.data(), sizeof(T)) != 0) memcpy(address, old.data(), sizeof(T));
    });
  }

  // An array in device memory. It is the whole allocation that it lies in, so its shadow's must be as large.
  template <class T>
  void device_array(const char* name, T* array, const void* shadow) {
    if (!array) return;
    Buffer* buffer = own.find(array);
    char* start;
    size_t bytes;
    if (!buffer || !find_allocation(shadow, &start, &bytes)) fail(std::string(name) + " and its shadow must be in device memory");
    char* mirror = (char*)shadow - ((const char*)array - buffer->start);
    const bool fits = mirror >= start && mirror + buffer->bytes <= start + bytes;
    if (!fits || start == buffer->start || (buffer->shadow && buffer->shadow != mirror))
      fail(std::string(name) + " is taken to be all of the allocation that it lies in, and its shadow does not match that. " +
           "Give each an allocation of its own, of the same size.");
    buffer->shadow = mirror, buffer->name = name, buffer->is_varied = true;
    buffer->note_numbers(number_size<T>);
    named.emplace(array, buffer);
  }

  template <class T>
  void host_array(const char* name, T* array, const void* shadow) {
    if (own.find(array)) fail(std::string(name) + " is read on the host, so it cannot be in device or managed memory");
    own.cells.expect(array, shadow);
  }

  // A number, or an array of them whose type has its length.
  template <class T>
  void host_numbers(const char*, T& numbers, const void* shadow) {
    constexpr int size = number_size<std::remove_all_extents_t<T>>;
    own.cells.adopt(&numbers, shadow, sizeof(T) / size, size, false);
  }

  template <class Vector, class Shadow>
  void host_vector(const char* name, Vector& numbers, const Shadow* shadow) {
    if (shadow->size() != numbers.size()) fail(std::string("the shadow of ") + name + " has another length");
    own.cells.adopt(numbers.data(), shadow->data(), numbers.size(), sizeof(numbers[0]), false);
    if constexpr (!std::is_const_v<Vector>)
      stays(name, [&numbers] { return std::make_pair((const void*)numbers.data(), numbers.size()); });
  }

  template <class Vector>
  void host_vector(const char*, Vector& numbers, std::nullptr_t) {
    own.cells.adopt(numbers.data(), nullptr, numbers.size(), sizeof(numbers[0]), false);
  }

  // The shadow of an argument stands for the array that the argument has both before and after the call.
  template <class Locate>
  void stays(const char* name, Locate locate) {
    own.conditions.push_back([=, first = locate()] {
      if (locate() != first) fail(std::string(name) + " is another array after the call, so it cannot have one shadow. Copy into it instead.");
    });
  }

  // An array of the caller's that has no shadow. A field or a global may be another name of one that has.
  template <class Pointer>
  void is_passive(const char* name, const Pointer& array, bool may_be_named) {
    if constexpr (std::is_class_v<Pointer>) unnamed.emplace_back(name, array.get(), may_be_named);
    else unnamed.emplace_back(name, array, may_be_named);
  }

  // Precedes the primal. The rest of a shadow's allocation must not pass for the seeds of another array.
  void start() {
    for (const auto& [name, array, may_be_named] : unnamed)
      if (const Buffer* buffer = own.known(array); buffer && buffer->name && !(may_be_named && named.count(array)))
        fail(std::string(name) + " lies in the allocation of " + buffer->name + ". Name both, or give each an allocation of its own.");
  }

  // The caller may have made one array a view of another, which the primal's code does not show.
  template <class T>
  void passive_host(const char* name, const T& numbers) {
    const char *start, *end;
    if constexpr (std::is_pointer_v<T>) start = (const char*)numbers, end = start + sizeof *numbers;
    else if constexpr (std::is_arithmetic_v<T>) start = (const char*)&numbers, end = start + sizeof numbers;
    else start = (const char*)std::data(numbers), end = start + std::size(numbers) * sizeof numbers[0];
    own.conditions.push_back([this, name, start, end] {
      if (const Buffer* buffer = own.known(start); buffer && (buffer->name || buffer->write_count > 0 || buffer->read_until > 0))
        fail(std::string("the host reaches through ") + name + " memory that the device uses. Move the data with cudaMemcpy, even if it is managed.");
      if (own.cells.is_given(start, end))
        fail(std::string(name) + " was taken to be passive, but shares host memory with active data. Set it inside the function.");
    });
  }

  // Numbers that code without a definition must leave alone. Of a host array without a length, only the first is known.
  // An array on the device comes without its type, and need only be known to the record.
  template <class T>
  void guard(const T& numbers) {
    const auto bytes_of = [](const auto* first, size_t count) { return std::string((const char*)first, (const char*)(first + count)); };
    if constexpr (std::is_same_v<T, const void*>) {
      own.find(numbers);
    } else if constexpr (std::is_pointer_v<T>) {
      if (numbers && !own.holding(numbers)) own.guarded.emplace_back([=] { return bytes_of(numbers, 1); });
    } else if constexpr (is_scalar<T>) {
      own.guarded.emplace_back([=, &numbers] { return bytes_of(&numbers, 1); });
    } else {
      own.guarded.emplace_back([=, &numbers] { return bytes_of(std::data(numbers), std::size(numbers)); });
    }
  }

  // Takes the primal's result, and gives its value.
  template <class T> auto returned(const T& result) {
    report.result = double(value(result));
    result_cell = cell_of(result);
    return value(result);
  }

  double result_tangent() const { return result_cell ? *result_cell : 0; }

  void seed_result(double adjoint) {
    if (result_cell) *result_cell += adjoint;
  }

  // Follows the primal.
  void finish() {
    if (!first_error.empty()) throw Error(first_error);
    check(cudaDeviceSynchronize(), "a kernel of the forward sweep");
    for (const Action& each : own.conditions) each();
    own.cells.exchange_outputs();
    if (!own.doubts.empty() && gives_nan()) own.fail_on_doubts();
    if (own.is_reverse) Reversal(own).run();
    for (const Action& each : own.endings) each();
    check(cudaDeviceSynchronize(), "a kernel of the reverse sweep");
    if (own.is_reverse) own.cells.add_gradients();
  }

 private:
  Record own;
  Cell result_cell;
  std::vector<Action> restorers;
  // If so, nothing that the caller can reach still points at what the primal allocated.
  bool keeps_everything = true;
  std::map<char*, std::string> owners;
  std::map<const volatile void*, Buffer*> named;
  std::vector<std::tuple<const char*, const volatile void*, bool>> unnamed;

  bool gives_nan() const {
    const auto is_nan = [](const auto& each) { return each.second->write_count > 0 && has_nan(shadow_numbers(*each.second)); };
    return std::isnan(result_tangent()) || own.cells.gave_nan() || std::any_of(named.begin(), named.end(), is_nan);
  }

  // The caller's owning pointers can go back only if they were swapped among themselves.
  void restore_owners() {
    std::multiset<std::string> first, last;
    for (const auto& [address, bytes] : owners) first.insert(bytes), last.emplace(address, bytes.size());
    if (first != last) keeps_everything = false;
    else for (const auto& [address, bytes] : owners) memcpy(address, bytes.data(), bytes.size());
  }
};
