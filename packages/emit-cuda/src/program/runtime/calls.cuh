#pragma once

// Everything runs on the default stream, in the order in which the host gives it.
struct Shape {
  dim3 grid, block;
  unsigned shared_bytes;
  Shape(dim3 blocks, dim3 threads, size_t bytes = 0, cudaStream_t = 0)
      : grid(blocks), block(threads), shared_bytes(unsigned(bytes)) {}
  Shape with_shared(unsigned bytes) const { return {grid, block, bytes}; }
  bool is_empty() const { return grid.x == 0 || grid.y == 0 || grid.z == 0; }
};

inline void check_launch(cudaError_t status, const char* name) {
  if (status != cudaSuccess) check(status, (std::string("the launch of ") + name).c_str());
}

template <class... P, class... A>
void run(const char* name, void (*kernel)(P...), const Shape& shape, const A&... arguments) {
  if (shape.is_empty()) return;
  check_launch(kerngrad::launch(kernel, shape.grid, shape.block, shape.shared_bytes, cudaStream_t(0), P(arguments)...), name);
}

inline Buffer* buffer_near(const volatile void* pointer) {
  Buffer* buffer = record->known(pointer);
  return buffer || !pointer ? buffer : record->known((const volatile char*)pointer - 1);
}

// Where a running kernel or adjoint finds what an array held before its step.
template <class T> T* before(T* pointer) {
  const Buffer* buffer = buffer_near(pointer);
  return buffer && buffer->stand_in ? (T*)(buffer->stand_in + ((const volatile char*)pointer - buffer->start)) : pointer;
}

template <class T> std::remove_cv_t<T>* shadow(T* pointer) {
  const Buffer* buffer = buffer_near(pointer);
  if (!buffer || !buffer->shadow) return nullptr;
  return (std::remove_cv_t<T>*)(buffer->shadow + ((const volatile char*)pointer - buffer->start));
}

// The pointer that a struct holds at an offset.
template <class T> char* pointer_in(const T& holder, size_t offset) {
  char* pointer;
  memcpy(&pointer, (const char*)&holder + offset, sizeof pointer);
  return pointer;
}

template <class T> T with_pointers(T holder, std::initializer_list<size_t> offsets, char* (*change)(char*)) {
  for (size_t offset : offsets) {
    char* pointer = change(pointer_in(holder, offset));
    memcpy((char*)&holder + offset, &pointer, sizeof pointer);
  }
  return holder;
}
template <class T> T before(const T& holder, std::initializer_list<size_t> at) { return with_pointers(holder, at, before<char>); }
template <class T> T shadow(const T& holder, std::initializer_list<size_t> at) { return with_pointers(holder, at, shadow<char>); }

// The address of a __device__ or __constant__ variable, as one of its numbers or structs.
template <class T> std::remove_all_extents_t<T>* symbol(T& variable) {
  void* address = nullptr;
  check(cudaGetSymbolAddress(&address, (const void*)&variable), "cudaGetSymbolAddress");
  record->add((char*)address, sizeof(T)).is_symbol = true;
  return (std::remove_all_extents_t<T>*)address;
}

template <class T> T download(const T* from) {
  T result;
  check(cudaMemcpy(&result, from, sizeof(T), cudaMemcpyDeviceToHost), "a copy to the host");
  return result;
}

inline void clear(void* memory, size_t bytes) { check(cudaMemsetAsync(memory, 0, bytes, 0), "clearing a shadow"); }

// A number that a kernel takes by value.
template <class T>
struct Passed {
  T held;
  Cell cell;
  template <class A>
  Passed(const A& number) : held(T(value(number))), cell(cell_of(number)) {}
  T tangent() const { return cell ? T(*cell) : T(0); }

  // Where an adjoint sums over its threads. Each of a kernel's numbers has a slot of its own.
  T* start_sum(int slot) const {
    if (cell) clear(sum(slot), sizeof(T));
    return sum(slot);
  }
  void finish_sum(int slot) const {
    if (cell) *cell += download(sum(slot));
  }
  static T* sum(int slot) { return (T*)(record->sums + 8 * slot); }
};

// Tells a loop that finds a root what the next step takes besides its arrays, so that it knows whether its iterations repeat.
inline void note_bytes(const void* bytes, size_t count) {
  if (record->cells.observer) record->cells.observer->takes(bytes, count);
}
template <class T> T noted(T input) {
  if constexpr (std::is_arithmetic_v<T> || std::is_enum_v<T>) note_bytes(&input, sizeof input);
  return input;
}
template <class T> Passed<T> noted(Passed<T> number) {
  if (!number.cell) noted(number.held);
  else if (record->cells.observer) record->cells.observer->takes(number.cell);
  return number;
}

#define KERNGRAD_EACH(i, count) \
  for (size_t i = blockIdx.x * size_t(blockDim.x) + threadIdx.x; i < (count); i += size_t(gridDim.x) * blockDim.x)

// to += from, and from = 0.
template <class T>
__global__ void move_adjoint(size_t count, T* from, T* to) {
  KERNGRAD_EACH(i, count) {
    to[i] += from[i];
    from[i] = 0;
  }
}

inline Shape shape_for(size_t count) { return {unsigned((std::min)((count + 255) / 256, size_t(4096))), unsigned((std::min)(count, size_t(256)))}; }

inline void move_adjoints(void* from, void* to, size_t bytes, int size) {
  if (size == 4) run("a copy's adjoint", move_adjoint<float>, shape_for(bytes / 4), bytes / 4, (float*)from, (float*)to);
  else if (size == 8) run("a copy's adjoint", move_adjoint<double>, shape_for(bytes / 8), bytes / 8, (double*)from, (double*)to);
  else fail("a copy on the device moves active data that is not all floats or all doubles");
}

template <class T> constexpr int number_size = std::is_floating_point_v<T> ? sizeof(std::conditional_t<std::is_void_v<T>, char, T>) : 0;
template <class T> constexpr int number_size<Number<T>> = sizeof(T);
template <class T> constexpr int number_size<const T> = number_size<T>;

// One side of a copy.
struct Place {
  char* address;
  int size = 0;              // Of its numbers, if its type shows that.
  bool has_numbers = false;  // It is host memory that can hold active numbers.
  Place(std::nullptr_t) : address(nullptr) {}
  template <class T>
  Place(T* pointer) : address((char*)pointer) {
    using Element = std::remove_cv_t<std::remove_all_extents_t<T>>;
    size = number_size<Element>, has_numbers = IsNumber<Element>::value;
  }
  // A class that converts to a pointer.
  template <class Holder, std::enable_if_t<std::is_class_v<std::remove_reference_t<Holder>> && std::is_pointer_v<decltype(+std::declval<Holder>())>, int> = 0>
  Place(Holder&& holder) : Place(+holder) {}
  Place operator+(size_t bytes) const {
    Place moved = *this;
    return moved.address += bytes, moved;
  }
};

inline Argument target(const Place& to, size_t bytes) {
  const Buffer* buffer = record->find(to.address);
  if (!buffer || bytes > buffer->bytes - (to.address - buffer->start)) fail("a copy or a fill reaches outside device memory");
  return {"its target", to.address, writes | active | (bytes == buffer->bytes ? replaces : 0u), to.size};
}

inline void copy_on_device(Place to, Place from, size_t bytes) {
  if (to.address == from.address) return;
  if (size_t(std::abs(to.address - from.address)) < bytes) fail("a copy on the device overlaps its source, which CUDA does not allow");
  const auto copy = [=](void* into, const void* out_of) { copy_within_device(into, out_of, bytes); };
  const Argument into = target(to, bytes);
  Buffer *source = record->find(from.address), *destination = record->find(to.address);
  const bool is_varied = source->is_varied;
  if (destination->number_size == 0) destination->note_numbers(source->number_size);
  const int size = source->number_size ? source->number_size : from.size ? from.size : to.size;
  const Action plain = [=] { copy(to.address, from.address); };
  const Action cleared = [=] { clear(shadow(to.address), bytes); };
  const Action tangent = [=] { plain(), is_varied ? copy(shadow(to.address), shadow(from.address)) : cleared(); };
  const Action moved = [=] {
    move_adjoints(shadow(to.address), shadow(from.address), bytes, size ? size : destination->number_size);
  };
  noted(bytes);
  record->perform("a copy", {{"its source", from.address, reads | (is_varied ? active : 0u), from.size}, into},
                  {plain, tangent, is_varied ? moved : cleared});
}

// Calls `visit` with each active number's index and cell.
template <class Visit>
void for_each_cell(const std::vector<Span>& parts, const char* start, Visit visit) {
  for (const Span& part : parts)
    for (size_t i = 0; i < part.count; i++) visit(size_t(part.start - start) / part.size + i, part.cells.get()[i]);
}

inline std::vector<Span> active_parts(const Place& from, size_t bytes) {
  return from.has_numbers ? record->cells.read(from.address, bytes / from.size, from.size) : std::vector<Span>();
}

inline void upload(void* to, const void* from, size_t bytes) {
  check(cudaMemcpy(to, from, bytes, cudaMemcpyHostToDevice), "a copy to the device");
}

inline std::vector<char> download(const void* from, size_t bytes) {
  std::vector<char> result(bytes);
  check(cudaMemcpy(result.data(), from, bytes, cudaMemcpyDeviceToHost), "a copy to the host");
  return result;
}

inline Numbers shadow_numbers(const Buffer& buffer) {
  Numbers numbers;
  return append(numbers, download(buffer.shadow, buffer.bytes), buffer.number_size == 8 ? 8 : 4), numbers;
}

// Makes every tangent of an array NaN.
inline void spoil(Buffer& buffer) { check(cudaMemsetAsync(buffer.shadow, 0xff, buffer.bytes, 0), "cudaMemset"); }

inline void note_upload(std::vector<char> contents, const std::vector<Span>& parts, const char* start) {
  for (const Span& part : parts) {
    std::fill(&contents[part.start - start], contents.data() + (part.end() - start), 0);
    record->cells.observer->takes(part.cells);
  }
  note_bytes(contents.data(), contents.size());
}

inline void copy_to_device(Place to, Place from, size_t bytes) {
  const std::vector<Span> parts = active_parts(from, bytes);
  const auto contents = std::make_shared<std::vector<char>>(from.address, from.address + bytes);
  const Action plain = [=] { upload(to.address, contents->data(), bytes); };
  const Action tangent = [=] {
    std::vector<char> tangents(bytes);
    for_each_cell(parts, from.address, [&](size_t i, double cell) { set_number(tangents.data(), i, from.size, cell); });
    plain(), upload(shadow(to.address), tangents.data(), bytes);
  };
  const Action adjoint = [=] {
    const std::vector<char> adjoints = parts.empty() ? std::vector<char>() : download(shadow(to.address), bytes);
    for_each_cell(parts, from.address, [&](size_t i, double& cell) { cell += number_at(adjoints.data(), i, from.size); });
    clear(shadow(to.address), bytes);
  };
  if (to.size == 0) to.size = from.size;
  if (record->cells.observer) note_upload(*contents, parts, from.address);
  record->perform("a copy", {target(to, bytes)}, {plain, tangent, adjoint, !parts.empty()});
}

inline void copy_to_host(Place to, Place from, size_t bytes) {
  Buffer& source = *record->find(from.address);
  const int size = to.size;
  if (source.is_varied && (!to.has_numbers || (source.number_size != 0 && source.number_size != size)))
    fail("active data is copied to host memory of another type. Keep each type in an allocation of its own.");
  const Cell cells = source.is_varied ? record->cells.make(bytes / size) : Cell();
  if (to.has_numbers) record->cells.write({to.address, bytes / size, size, cells});
  check(cudaMemcpy(to.address, from.address, bytes, cudaMemcpyDeviceToHost), "a copy to the host");
  if (!cells) return;
  if (Observer* observer = record->cells.observer) observer->will_perform("a copy", {{"its source", from.address, reads}}, {{&source, reads, 0}}, true);
  if (!record->is_reverse) {
    return record->cells.advance([=] {
      const std::vector<char> tangents = download(shadow(from.address), bytes);
      for (size_t i = 0; i < bytes / size; i++) cells.get()[i] = number_at(tangents.data(), i, size);
    });
  }
  record->on_the_way_back([from, bytes, size, held = record->cells.hold(cells, bytes / size)] {
    const Cell& adjoints = *held;
    if (!adjoints || std::all_of(adjoints.get(), adjoints.get() + bytes / size, [](double x) { return x == 0; })) return;
    std::vector<char> sums = download(shadow(from.address), bytes);
    for (size_t i = 0; i < bytes / size; i++)
      set_number(sums.data(), i, size, number_at(sums.data(), i, size) + adjoints.get()[i]);
    upload(shadow(from.address), sums.data(), bytes);
  });
}

inline void copy_on_host(Place to, Place from, size_t bytes) {
  const std::vector<Span> parts = active_parts(from, bytes);
  if (!parts.empty() && (!to.has_numbers || to.size != from.size)) fail("active numbers are copied as another type");
  if (to.has_numbers) record->cells.write({to.address, bytes / to.size, to.size, Cell()});
  for (Span part : parts) part.start = to.address + (part.start - from.address), record->cells.place(part);
  memmove(to.address, from.address, bytes);
}

// The rest stand in for the functions of CUDA's runtime and of C's.

inline cudaError_t copy(Place to, Place from, size_t bytes, cudaMemcpyKind = cudaMemcpyDefault, cudaStream_t = 0) {
  if (bytes == 0) return cudaSuccess;
  const bool is_to_device = record->find(to.address), is_from_device = record->find(from.address);
  if (is_to_device) (is_from_device ? copy_on_device : copy_to_device)(to, from, bytes);
  else (is_from_device ? copy_to_host : copy_on_host)(to, from, bytes);
  return cudaSuccess;
}

template <class T>
cudaError_t copy_to_symbol(T& variable, Place from, size_t bytes, size_t offset = 0,
                           cudaMemcpyKind = cudaMemcpyDefault, cudaStream_t = 0) {
  return copy(Place(symbol(variable)) + offset, from, bytes);
}

template <class T>
cudaError_t copy_from_symbol(Place to, T& variable, size_t bytes, size_t offset = 0,
                             cudaMemcpyKind = cudaMemcpyDefault, cudaStream_t = 0) {
  return copy(to, Place(symbol(variable)) + offset, bytes);
}

template <class T> cudaError_t symbol_address(void** result, T& variable) { return *result = (void*)symbol(variable), cudaSuccess; }

inline cudaError_t fill(Place to, int byte, size_t bytes, cudaStream_t = 0) {
  if (bytes == 0) return cudaSuccess;
  const Action plain = [=] { check(cudaMemsetAsync(to.address, byte, bytes, 0), "cudaMemset"); };
  const Action cleared = [=] { clear(shadow(to.address), bytes); };
  noted(byte), noted(bytes);
  record->perform("cudaMemset", {target(to, bytes)}, {plain, [=] { plain(), cleared(); }, cleared});
  return cudaSuccess;
}

template <class T> cudaError_t allocate(T** result, size_t bytes, cudaStream_t = 0) {
  return record->allocate((void**)result, bytes, [=] { return cudaMalloc((void**)result, bytes); }, nullptr);
}

inline const char managed_kind = 0;
template <class T> cudaError_t allocate_managed(T** result, size_t bytes, unsigned = 1) {
  return record->allocate((void**)result, bytes, [=] { return cudaMallocManaged((void**)result, bytes); }, &managed_kind);
}

inline cudaError_t release(const void* pointer, cudaStream_t = 0) { return record->release(pointer); }

inline cudaError_t set_device(int device) {
  int current;
  check(cudaGetDevice(&current), "cudaGetDevice");
  if (device != current) fail("the function changes the device. Set it before the call, and use one device for each process.");
  return cudaSuccess;
}

template <class T> T* copy_bytes(T* to, Place from, size_t bytes) { return copy_on_host(to, from, bytes), to; }

template <class T> T* fill_bytes(T* to, int byte, size_t bytes) {
  if (Place place = to; place.has_numbers) record->cells.write({place.address, bytes / place.size, place.size, Cell()});
  return (T*)memset((void*)to, byte, bytes);
}

// New memory for numbers, which no constructor has seen.
inline void* fresh(void* memory, size_t bytes) {
  if (memory) record->cells.place({(const char*)memory, bytes / 4, 4, Cell()}), record->host_blocks[memory] = bytes;
  return memory;
}
inline void* stale(void* memory) {
  if (const auto block = record->host_blocks.extract(memory)) record->cells.forget(memory, block.mapped());
  return memory;
}
inline void free_bytes(void* memory) { free(stale(memory)); }
inline cudaError_t free_pinned(void* memory) { return cudaFreeHost(stale(memory)); }
inline void* new_bytes(size_t bytes) { return fresh(malloc(bytes), bytes); }
inline void* new_aligned(size_t alignment, size_t bytes) { return fresh(aligned_alloc(alignment, bytes), bytes); }
inline void* new_zeros(size_t count, size_t size) { return fresh(calloc(count, size), count * size); }
template <class T> cudaError_t new_pinned(T** result, size_t bytes, unsigned = 0) {
  const cudaError_t status = cudaMallocHost((void**)result, bytes);
  if (status == cudaSuccess) fresh((void*)*result, bytes);
  return status;
}
