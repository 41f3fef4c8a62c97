// Runs a host function or a companion once, from freshly made arguments, and writes what it found as "name value" lines.
// Each run is a process of its own, since the function may change any of its state.
#include <algorithm>
#include <chrono>
#include <functional>
#include <map>
#include <new>
#include <string>
#include <vector>

namespace kerngrad::driver {
using harness::fail;
using Numbers = std::vector<double>;

inline void must(cudaError_t status) {
  if (status != cudaSuccess) fail(cudaGetErrorString(status));
}

inline FILE* results;
inline void say(const std::string& name, double value) { fprintf(results, "%s %.17g\n", name.c_str(), value); }

// The bytes of the host arrays that were made here.
inline std::map<const void*, size_t> lengths;

template <class T> std::vector<T> read_values(const char* path, size_t count) {
  Numbers values(count);
  FILE* file = fopen(path, "rb");
  if (!file || fread(values.data(), sizeof(double), count, file) != count) fail("cannot read an argument's values");
  fclose(file);
  return std::vector<T>(values.begin(), values.end());
}

template <class T> T* new_array(const char* path, size_t count, bool on_device) {
  const std::vector<T> values = read_values<T>(path, count);
  T* host = (T*)calloc(count + 1, sizeof(T));
  std::copy(values.begin(), values.end(), host);
  lengths[host] = count * sizeof(T);
  if (!on_device) return host;
  T* device;
  must(cudaMalloc((void**)&device, count * sizeof(T)));
  must(cudaMemcpy(device, host, count * sizeof(T), cudaMemcpyHostToDevice));
  return device;
}

template <class T> constexpr auto scalar_size(int) -> decltype(int(sizeof(std::declval<T>().held))) { return sizeof(T); }
template <class T> constexpr auto scalar_size(int) -> decltype(int(sizeof(std::declval<T>().x))) { return sizeof(std::declval<T>().x); }
template <class T> constexpr int scalar_size(...) {
  static_assert(std::is_floating_point_v<T>, "kerngrad can only run a host function whose active arrays hold numbers alone");
  return sizeof(T);
}

// Some numbers, on either side.
struct Span {
  char* start;
  size_t bytes;
  int size;
  size_t count() const { return bytes / size; }

  Numbers read() const {
    std::vector<char> raw(bytes);
    if (bytes > 0) must(cudaMemcpy(raw.data(), start, bytes, cudaMemcpyDefault));
    if (size == 4) return Numbers((float*)raw.data(), (float*)raw.data() + count());
    return Numbers((double*)raw.data(), (double*)raw.data() + count());
  }
  void write(const Numbers& values) const {
    const std::vector<float> narrow(values.begin(), values.end());
    if (bytes > 0) must(cudaMemcpy(start, size == 4 ? (const void*)narrow.data() : values.data(), bytes, cudaMemcpyDefault));
  }
};

template <class T> Span span_of(T& numbers) {
  return {(char*)&numbers, sizeof(T), scalar_size<std::remove_cv_t<std::remove_all_extents_t<T>>>(0)};
}
template <class T> Span span_of(const std::vector<T>& numbers) { return {(char*)numbers.data(), numbers.size() * sizeof(T), scalar_size<T>(0)}; }
template <class T> Span span_of(std::vector<T>& numbers) { return span_of(std::as_const(numbers)); }
template <class T> Span array_span(T* array) {
  Span span{(char*)array, 0, scalar_size<std::remove_cv_t<T>>(0)};
  if (lengths.count(array)) span.bytes = lengths[array];
  else if (array && !find_allocation(array, &span.start, &span.bytes)) fail("the length of an active host array is not known: give it with --arg");
  return span;
}
template <class T> Span symbol_span(T& variable) {
  Span span = span_of(variable);
  must(cudaGetSymbolAddress((void**)&span.start, (const void*)&variable));
  return span;
}

template <class T> T& object_of(T& object) { return object; }
template <class T> T& object_of(T* pointer) { return *pointer; }

// A shadow starts as its primal's bytes, and then gets memory of its own for each active part.
template <class T> struct Writable { using type = T; };
template <class T> struct Writable<const T> : Writable<T> {};
template <class T> struct Writable<T*> { using type = std::remove_const_t<T>*; };
template <class T> typename Writable<T>::type& bytes_of(T& primal) {
  return *(typename Writable<T>::type*)memcpy(aligned_alloc(256, (sizeof(T) + 255) / 256 * 256), (const void*)&primal, sizeof(T));
}

template <class T> Span own_numbers(T& shadow, const Span&) { return span_of(shadow); }
template <class T> Span own_vector(const std::vector<T>& shadow, const Span& primal) {
  return span_of(*new ((void*)&shadow) std::vector<T>(primal.count()));
}
template <class T> Span own_array(T* const& shadow, Span primal, const void* address, bool on_device) {
  const size_t offset = (const char*)address - primal.start;
  if (on_device) must(cudaMalloc((void**)&primal.start, primal.bytes));
  else primal.start = (char*)malloc(primal.bytes + 1);
  const_cast<T*&>(shadow) = address ? (T*)(primal.start + offset) : nullptr;
  return primal;
}

// Something that `--wrt` or `--of` names.
struct Port {
  bool is_input, is_output;
  std::function<Span()> locate;
  Span shadow;
};

struct Subject {
  std::vector<Port> ports;
  // These give the result, or its tangent, or else 0.
  std::function<double()> primal, tangent;
  std::function<void(double seed)> adjoint;
  // The caller's objects whose bytes an adjoint must leave alone.
  std::vector<std::pair<const void*, size_t>> objects;
  template <class T> void watch(T& object) {
    if (std::is_trivially_copyable_v<T>) objects.emplace_back(&object, sizeof(T));
  }
};

inline unsigned long long seed;

// From a half to one, with either sign.
inline Numbers weights(size_t count, size_t stream) {
  Numbers result(count);
  for (size_t i = 0; i < count; i++) {
    unsigned long long bits = (seed * 1000003 + stream) * 0x9e3779b97f4a7c15ull + i * 0xbf58476d1ce4e5b9ull;
    for (int round = 0; round < 2; round++) bits = (bits ^ (bits >> 31)) * 0x94d049bb133111ebull;
    result[i] = (bits >> 63 ? -1 : 1) * (0.5 + (bits >> 40 & 0xfff) / 8192.0);
  }
  return result;
}

inline double dot(const Numbers& a, const Numbers& b) {
  long double sum = 0;
  for (size_t i = 0; i < a.size() && i < b.size(); i++) sum += (long double)a[i] * b[i];
  return double(sum);
}

// In proportion to the input.
inline Numbers direction(const Subject& subject, size_t port) {
  const Numbers values = subject.ports[port].locate().read();
  Numbers result = weights(values.size(), 2 * port);
  const double typical = sqrt(dot(values, values) / values.size());
  for (size_t i = 0; i < values.size(); i++) result[i] *= typical > 0 ? (fabs(values[i]) + typical) / 2 : 1;
  return result;
}

// The one number that stands for all outputs, with the size of its terms.
inline void say_outputs(const Subject& subject, const char* name, double result, bool of_shadows) {
  double size = fabs(result);
  for (size_t i = 0; i < subject.ports.size(); i++) {
    const Port& port = subject.ports[i];
    if (!port.is_output) continue;
    const Numbers values = (of_shadows ? port.shadow : port.locate()).read();
    result += dot(values, weights(values.size(), 2 * i + 1));
    size += sqrt(dot(values, values));
  }
  say(name, result);
  say(std::string(name) + "_size", size);
}

inline void run_primal(const Subject& subject, size_t port, double step) {
  const Span input = subject.ports[port].locate();
  Numbers values = input.read(), along = direction(subject, port);
  for (size_t i = 0; i < values.size(); i++) values[i] += step * along[i];
  input.write(values);
  const double result = subject.primal();
  must(cudaDeviceSynchronize());
  say_outputs(subject, "value", result, false);
}

#ifdef KERNGRAD_HAS_host_companions
inline void fill_shadows(const Subject& subject, bool seeds) {
  for (size_t i = 0; i < subject.ports.size(); i++) {
    const Span& shadow = subject.ports[i].shadow;
    shadow.write(seeds && subject.ports[i].is_output ? weights(shadow.count(), 2 * i + 1) : Numbers(shadow.count()));
  }
}

inline void run_tangent(const Subject& subject, size_t port, bool has_result) {
  fill_shadows(subject, false);
  subject.ports[port].shadow.write(direction(subject, port));
  say_outputs(subject, "tangent", subject.tangent(), true);
  say_outputs(subject, "value", has_result ? host::report.result : 0, false);
}

// All of the caller's state that can be seen from here.
inline std::string state_of(const Subject& subject) {
  std::string state;
  for (const auto& [start, bytes] : subject.objects) state.append((const char*)start, bytes);
  for (const Port& port : subject.ports) {
    const Numbers values = port.locate().read();
    state.append((const char*)values.data(), values.size() * sizeof(double));
  }
#ifndef __CUDACC__
  for (const cpu::Allocation* each = cpu::allocations; each; each = each->next) {
    const auto is_shadow = [&](const Port& port) { return port.shadow.start == each->start; };
    if (std::none_of(subject.ports.begin(), subject.ports.end(), is_shadow)) state.append(each->start, each->bytes);
  }
#endif
  return state;
}

// With `may_refuse`, a budget that is too small is a finding.
inline void run_adjoint(const Subject& subject, bool may_refuse) {
  const std::string state = state_of(subject);
  fill_shadows(subject, true);
  try {
    subject.adjoint(1);
  } catch (const host::Error& error) {
    if (!may_refuse || !strstr(error.what(), "too small")) throw;
    say("is_refused", 1);
  }
  say("is_intact", state_of(subject) == state);
  for (size_t i = 0; i < subject.ports.size(); i++) {
    if (!subject.ports[i].is_input) continue;
    Numbers terms = subject.ports[i].shadow.read();
    const Numbers along = direction(subject, i);
    say("adjoint_" + std::to_string(i), dot(terms, along));
    for (size_t k = 0; k < terms.size(); k++) terms[k] *= along[k];
    say("size_" + std::to_string(i), sqrt(dot(terms, terms)));
  }
  say("budget", double(host::budget));
  say("launches", double(host::report.launches));
  say("replayed", double(host::report.replayed));
  say("snapshots", double(host::report.snapshots));
  say("peak_bytes", double(host::report.peak_bytes));
}

inline void time_each(const char* name, const std::function<void()>& work) {
  Numbers times;
  for (double total = 0; times.size() < 4 || (total < 500 && times.size() < 26);) {
    must(cudaDeviceSynchronize());
    const auto start = std::chrono::steady_clock::now();
    work();
    must(cudaDeviceSynchronize());
    total += times.emplace_back(std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count());
  }
  // The first run warms up.
  std::sort(times.begin() + 1, times.end());
  say(std::string(name) + "_fastest", times[1]);
  say(std::string(name) + "_median", times[(times.size() + 1) / 2]);
  say(std::string(name) + "_slowest", times.back());
}

inline void run_timings(const Subject& subject) {
  if (subject.adjoint) {
    fill_shadows(subject, true);
    time_each("adjoint", [&] { subject.adjoint(1); });
  }
  time_each("primal", subject.primal);
  fill_shadows(subject, false);
  if (subject.tangent) time_each("tangent", subject.tangent);
}
#endif

// The arguments are the file for the results, a command, a port, a step, a budget and a seed.
inline int serve(const Subject& subject, bool has_result, char** arguments) {
  results = fopen(arguments[1], "w");
  const std::string command = arguments[2];
  const size_t port = atoi(arguments[3]);
  seed = atoll(arguments[6]);
  try {
    if (command == "primal") run_primal(subject, port, atof(arguments[4]));
#ifdef KERNGRAD_HAS_host_companions
    host::budget = atoll(arguments[5]);
    if (command == "tangent") run_tangent(subject, port, has_result);
    if (command == "adjoint" || command == "tight") run_adjoint(subject, command == "tight");
    if (command == "times") run_timings(subject);
#endif
  } catch (const std::exception& error) {
    fail(error.what());
  }
  say("done", 1);
  return fclose(results);
}
}  // namespace kerngrad::driver
