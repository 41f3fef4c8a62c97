// Answers the requests of `Program`. harness.ts declares Request and Place.
namespace kerngrad::harness {
struct Global { char *address, *initial; size_t bytes; };
struct Buffer { char *allocation, *address, *backup; size_t allocated, bytes; Word place, guard, wanted, refilled, shift, cleared; };

constexpr size_t capacity = 4096;
inline Kernel kernels[capacity];
inline Global globals[capacity];
inline Buffer buffers[capacity];
inline size_t kernel_count, global_count, buffer_count, guard_bytes = 4096;
inline FILE *requests, *replies;

// A kernel's address, which takes its signature only where its name is overloaded.
template <class Signature, class... P> auto pick(void (*kernel)(P...), int) { return kernel; }
template <class Signature> Signature* pick(Signature* kernel, long) { return kernel; }

template <class... P> void add_kernel(void (*function)(P...), unsigned (*shared_bytes)(unsigned)) {
  kernels[kernel_count++] = {(void (*)())function, call<P...>, shared_bytes};
}

// Set in the program that computes in double, as no hardware samples those.
inline bool samples_in_software;

inline void add_texture(int argument) {
  Kernel& kernel = kernels[kernel_count - 1];
  kernel.textures[kernel.texture_count++] = argument;
}

inline void add_surface(int argument) {
  Kernel& kernel = kernels[kernel_count - 1];
  kernel.surfaces[kernel.surface_count++] = argument;
}

inline void make_cooperative() { kernels[kernel_count - 1].is_cooperative = true; }

inline void add_host(decltype(Kernel::host) host) { kernels[kernel_count++].host = host; }

// A const global can be read but not set, so requests fill a copy of it that no kernel sees.
template <class T> void add_global(T& variable) {
  Global& global = globals[global_count++] = {address_of(variable), (char*)malloc(sizeof(T)), sizeof(T)};
  copy(global.initial, global.address, sizeof(T));
  if (std::is_const_v<std::remove_all_extents_t<T>>) global.address = allocate(sizeof(T));
}

inline void receive(void* to, size_t bytes) {
  if (fread(to, 1, bytes, requests) != bytes) exit(0);
}
inline Word next() {
  Word word;
  return receive(&word, sizeof word), word;
}
inline dim3 next_extent() { return dim3{unsigned(next()), unsigned(next()), unsigned(next())}; }
inline void send(const void* from, size_t bytes) { fwrite(from, 1, bytes, replies); }

inline char* staging(size_t bytes) {
  static char* memory;
  static size_t size;
  if (bytes >= size && !(memory = (char*)realloc(memory, size = bytes + 1))) fail("out of memory");
  return memory;
}

inline void write_guard(char* to, Word pattern) {
  for (size_t at = 0; at < guard_bytes; at += sizeof pattern) memcpy(to + at, &pattern, sizeof pattern);
}
inline bool is_guard(const char* from, Word pattern) {
  return guard_bytes == 0 || (!memcmp(from, &pattern, 8) && !memcmp(from, from + 8, guard_bytes - 8));
}
inline size_t margin_of(const Buffer& buffer) { return buffer.place == Place::device ? guard_bytes : 0; }

inline void repeat(char* address, size_t given, size_t bytes) {
  for (size_t done = given; done < bytes; done *= 2) copy(address + done, address, done < bytes - done ? done : bytes - done);
}

// Contents shorter than the buffer repeat until it is full.
inline void receive_buffer(Buffer& buffer) {
  if (buffer.place == Place::argument) free(buffer.address);
  buffer.place = next(), buffer.bytes = next(), buffer.guard = next(), buffer.wanted = next(), buffer.refilled = next();
  buffer.shift = next(), buffer.cleared = next();
  size_t given = next(), margin = margin_of(buffer), total = buffer.shift + buffer.bytes + 2 * margin;
  if (buffer.place == Place::argument) {
    receive(buffer.address = (char*)malloc(given), given);
    return;
  }
  if (buffer.place == Place::device && (!buffer.allocation || buffer.allocated != total)) {
    release(buffer.allocation);
    buffer.allocation = allocate(buffer.allocated = total);
  }
  buffer.address = buffer.place == Place::device ? buffer.allocation + margin + buffer.shift : globals[buffer.place - Place::firstGlobal].address;
  char* contents = staging(given + 2 * margin);
  receive(contents + margin, given);
  if (margin) write_guard(contents, buffer.guard), write_guard(contents + margin + given, buffer.guard);
  copy(buffer.address - margin, contents, given + 2 * margin);
  if (given == buffer.bytes) return;
  repeat(buffer.address, given, buffer.bytes);
  copy(buffer.address + buffer.bytes, contents, margin);
}

// Sends which guards were overwritten, as bits for before and after, and then the contents if they are wanted.
inline void send_buffer(const Buffer& buffer) {
  size_t margin = margin_of(buffer), bytes = buffer.wanted ? buffer.bytes : 0;
  char* contents = staging(bytes + 2 * margin);
  if (buffer.wanted) copy(contents, buffer.address - margin, bytes + 2 * margin);
  else copy(contents, buffer.address - margin, margin), copy(contents + margin, buffer.address + buffer.bytes, margin);
  Word overwritten = margin ? !is_guard(contents, buffer.guard) | !is_guard(contents + margin + bytes, buffer.guard) << 1 : 0;
  send(&overwritten, sizeof overwritten);
  send(contents + margin, bytes);
}

inline void clear_buffers() {
  for (Buffer* b = buffers; b < buffers + buffer_count; b++)
    if (b->cleared) clear(b->address, b->bytes);
}

inline void time_launches(const Kernel& kernel, const Shape& shape, void** arguments, Word count, Word repeats) {
  for (Buffer* b = buffers; b < buffers + count; b++)
    if (b->refilled) copy(b->backup = allocate(b->bytes), b->address, b->bytes);
  while (repeats--) {
    for (Buffer* b = buffers; b < buffers + count; b++)
      if (b->refilled) copy(b->address, b->backup, b->bytes);
    double elapsed = milliseconds(kernel, shape, arguments);
    send(&elapsed, sizeof elapsed);
  }
  for (Buffer* b = buffers; b < buffers + count; b++)
    if (b->refilled) release(b->backup);
}

inline void add_launcher(decltype(Kernel::workspace_bytes) bytes, decltype(Kernel::launcher) launcher) {
  kernels[kernel_count - 1].workspace_bytes = bytes, kernels[kernel_count - 1].launcher = launcher;
}

// A workspace starts as all ones, and so does the guard after it.
inline void open_workspace(Shape& shape, Word bytes) {
  shape.workspace = allocate(bytes + guard_bytes), shape.workspace_bytes = bytes;
  if (bytes + guard_bytes) copy(shape.workspace, "\xff", 1), repeat(shape.workspace, 1, bytes + guard_bytes);
}
inline void close_workspace(const Shape& shape) {
  copy(staging(guard_bytes), shape.workspace + shape.workspace_bytes, guard_bytes);
  if (!is_guard(staging(guard_bytes), ~Word(0))) fail("it writes beyond its workspace");
  release(shape.workspace);
}

inline void serve_launch() {
  const Kernel& kernel = kernels[next()];
  Shape shape{next_extent(), next_extent(), unsigned(next()), next() != 0};
  if (kernel.shared_bytes) shape.shared_bytes = kernel.shared_bytes(shape.shared_bytes);
  Word repeats = next();
  tolerated = next();
  Word count = buffer_count = next(), argument_count = 0;
  if (count > capacity) fail("too many arrays");
  void* arguments[capacity];
  for (Word i = 0; i < count; i++) {
    receive_buffer(buffers[i]);
    if (buffers[i].place == Place::argument) arguments[argument_count++] = buffers[i].address;
  }
  for (Word links = next(); links > 0; links--) {
    Word from = next(), from_offset = next(), to = next(), to_offset = next();
    char* pointer;
    if (to < count) pointer = buffers[to].address + to_offset;
    else memcpy(&pointer, globals[buffers[from].place - Place::firstGlobal].initial + from_offset, sizeof pointer);
    copy(buffers[from].address + from_offset, &pointer, sizeof pointer);
  }
  OpenTexture textures[sizeof kernel.textures / sizeof(int)];
  for (int i = 0; i < kernel.texture_count; i++)
    textures[i] = open_texture(*(Sampled*)arguments[kernel.textures[i]], samples_in_software);
  OpenSurface surfaces[sizeof kernel.surfaces / sizeof(int)];
  for (int i = 0; i < kernel.surface_count; i++)
    surfaces[i] = open_surface(*(Stored*)arguments[kernel.surfaces[i]], samples_in_software, surfaces, i);
  if (kernel.launcher) open_workspace(shape, kernel.workspace_bytes(shape, arguments));
  if (repeats) time_launches(kernel, shape, arguments, count, repeats);
  else run(kernel, shape, arguments);
  if (kernel.launcher) close_workspace(shape);
  for (int i = 0; i < kernel.texture_count; i++) close_texture(textures[i]);
  for (int i = 0; i < kernel.surface_count; i++) close_surface(surfaces[i]);
  send(&host_result, sizeof host_result);
  for (Word i = 0; i < count; i++) send_buffer(buffers[i]);
}

// Given a file of requests, it replays them without guards, which would hide errors from a sanitizer.
inline int serve(int argc, char** argv) {
  bool replay = argc > 1;
  requests = replay ? fopen(argv[1], "rb") : stdin;
  replies = replay ? fopen("/dev/null", "wb") : fdopen(3, "wb");
  if (!requests || !replies) fail("cannot open the requests or the replies");
  if (replay) guard_bytes = 0;
  for (;; fflush(stdout), fflush(replies)) {
    Word request = next(), facts[3] = {};
    if (request == Request::launch) {
      serve_launch();
    } else if (request == Request::describe) {
      describe(kernels[next()], facts);
      send(facts, sizeof facts);
    } else {
      const Global& global = globals[next()];
      send(global.initial, global.bytes);
    }
  }
}
}  // namespace kerngrad::harness
