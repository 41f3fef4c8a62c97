// Calls the pullbacks of kernels.cu as a user would. Each scenario prints its name, and then "ok" or what is wrong.
#include <math.h>
#include <functional>
#include <string>
#include <vector>

using Size = unsigned long long;
using Bytes = std::vector<char>;
namespace harness = kerngrad::harness;

// Device memory, between guards.
struct Memory {
  static constexpr Size guard = 256;
  char* start;
  Size bytes;

  explicit Memory(Size bytes, Size shift = 0) : start(harness::allocate(bytes + 3 * guard) + guard + shift), bytes(bytes) {
    write(Bytes(bytes + 2 * guard, -1));
  }
  Memory(char* variable, Size bytes) : start(variable), bytes(bytes), has_guards(false) {}
  Size margin() const { return has_guards ? guard : 0; }
  Bytes read() const {
    Bytes all(bytes + 2 * margin());
    return harness::copy(all.data(), start - margin(), all.size()), all;
  }
  void write(const Bytes& all) const { harness::copy(start - margin(), all.data(), all.size()); }
  bool is_intact() const {
    const Bytes all = read();
    for (Size i = 0; i < margin(); i++)
      if (all[i] != -1 || all[all.size() - 1 - i] != -1) return false;
    return true;
  }
  bool has_guards = true;
};

template <class T>
struct Array : Memory {
  explicit Array(Size length, Size shift = 0) : Memory(length * sizeof(T), shift * sizeof(T)) {}
  Array(Size length, std::function<double(int)> value, Size shift = 0) : Array(length, shift) {
    for (Size i = 0; i < length; i++) set(i, value(i));
  }
  using Memory::Memory;
  operator T*() const { return (T*)start; }
  Size length() const { return bytes / sizeof(T); }
  void set(Size i, double value) const {
    const T held = T(value);
    harness::copy(start + i * sizeof(T), &held, sizeof(T));
  }
  double get(Size i) const {
    T held;
    return harness::copy(&held, start + i * sizeof(T), sizeof(T)), double(held);
  }
};
using Doubles = Array<double>;

double wave(int i) { return sin(1.7 * i + 0.3); }
double other_wave(int i) { return cos(0.9 * i) + 0.2; }
double one(int) { return 1; }

struct Pullback {
  std::function<Size()> saved_bytes, workspace_bytes;
  std::function<cudaError_t(void*, Size)> forward;
  std::function<cudaError_t(void*, Size, void*, Size)> backward;
};

#define LIST(...) __VA_ARGS__
#define WITH(array) array, array.length()
#define PULLBACK_OF(f, instance, shape, arguments, shadows)                                                           \
  Pullback{[&] { return f##_saved_bytes instance(LIST shape, LIST arguments); },                                      \
           [&] { return f##_workspace_bytes instance(LIST shape, LIST arguments, LIST shadows); },                    \
           [&](void* s, Size s_bytes) { return f##_forward instance(LIST shape, nullptr, s, s_bytes, LIST arguments); }, \
           [&](void* s, Size s_bytes, void* room, Size room_bytes) {                                                        \
             return f##_backward instance(LIST shape, nullptr, s, s_bytes, room, room_bytes, LIST arguments, LIST shadows); \
           }}
#define PULLBACK(f, shape, arguments, shadows) PULLBACK_OF(f, , shape, arguments, shadows)
#define EXPECT(holds) \
  if (!(holds)) throw std::string(#holds) + " at line " + std::to_string(__LINE__)

using Memories = std::vector<Memory>;

std::vector<Bytes> contents(const Memories& memories) {
  std::vector<Bytes> all;
  for (const Memory& memory : memories) all.push_back(memory.read());
  return all;
}
void restore(const Memories& memories, const std::vector<Bytes>& all) {
  for (Size i = 0; i < all.size(); i++) memories[i].write(all[i]);
}

// Runs the forward, and the backward twice. The backward must change none of `kept`.
void run(const Pullback& pullback, Memories kept) {
  const Memory saved(pullback.saved_bytes()), workspace(pullback.workspace_bytes());
  EXPECT(pullback.forward(saved.start, saved.bytes) == cudaSuccess);
  kept.push_back(saved);
  const auto before = contents(kept);
  for (int time = 0; time < 2; time++)
    EXPECT(pullback.backward(saved.start, saved.bytes, workspace.start, workspace.bytes) == cudaSuccess);
  EXPECT(contents(kept) == before);
  EXPECT(saved.is_intact() && workspace.is_intact());
}

struct Output {
  Doubles array, seed;
};

// Some numbers that the kernel reads, and their gradient. A number that is not in `--wrt` has a gradient of zero.
struct Input {
  std::function<void(Size, double)> add;
  Doubles gradient;
  std::function<bool(Size)> is_varied = [](Size) { return true; };
};
Input input(const Doubles& array, const Doubles& gradient) {
  return {[array](Size i, double step) { array.set(i, array.get(i) + step); }, gradient};
}
Input input(double& value, const Doubles& gradient) {
  return {[&value](Size, double step) { value += step; }, gradient};
}

// Holds the gradients to central differences of the plain forward.
void verify(const Pullback& pullback, Memories arrays, const std::vector<Input>& inputs, const std::vector<Output>& outputs) {
  for (const Output& output : outputs) arrays.push_back(output.seed);
  const auto start = contents(arrays);
  run(pullback, arrays);
  auto loss = [&](const Input& input, Size i, double step) {
    restore(arrays, start), input.add(i, step);
    EXPECT(pullback.forward(nullptr, 0) == cudaSuccess);
    double sum = 0;
    for (const Output& output : outputs) {
      std::vector<double> values(output.array.length()), seeds(values.size());
      harness::copy(values.data(), output.array.start, output.array.bytes);
      harness::copy(seeds.data(), output.seed.start, output.seed.bytes);
      for (Size k = 0; k < values.size(); k++) sum += values[k] * seeds[k];
    }
    return input.add(i, -step), sum;
  };
  for (const Input& input : inputs) {
    EXPECT(input.gradient.is_intact());
    for (Size i = 0; i < input.gradient.length(); i += 1 + input.gradient.length() / 50) {
      const double expected = input.is_varied(i) ? (loss(input, i, 1e-5) - loss(input, i, -1e-5)) / 2e-5 : 0;
      EXPECT(fabs(input.gradient.get(i) - expected) < 1e-7 * (1 + fabs(expected)));
    }
  }
  restore(arrays, start);
}

// The backward must fail with this status, and leave the gradient as it was.
void expect_error(cudaError_t status, std::function<cudaError_t()> call, const Memory& gradient) {
  const Bytes before = gradient.read();
  EXPECT(call() == status);
  EXPECT(gradient.read() == before);
}

struct Products {
  double k = 1.5;
  int n = 37;
  unsigned blocks = 3;
  Doubles a{40, wave}, b{40, other_wave}, y{40, one}, seed{40, other_wave};
  Doubles k_grad{1}, a_grad{40}, b_grad{40}, y_grad{40};
  double *y_seed = seed, *wanted_k = k_grad, *wanted_b = b_grad, *wanted_y = nullptr;

  Pullback pullback() {
    return PULLBACK(product, (blocks, 8, 0), (n, k, WITH(a), WITH(b), WITH(y)), (y_seed, wanted_k, a_grad, wanted_b, wanted_y));
  }
  void check(std::vector<Input> inputs) { verify(pullback(), {a, b, y}, inputs, {{y, seed}}); }
};

template <class T>
void sum_in_float(Pullback pullback, const Array<T>& gradient, double expected) {
  run(pullback, {});
  EXPECT(gradient.get(0) == expected && gradient.is_intact());
}

const std::vector<std::pair<const char*, void (*)()>> scenarios = {
    {"assigns every gradient", [] {
       Products p;
       p.wanted_y = p.y_grad;
       p.check({input(p.k, p.k_grad), input(p.a, p.a_grad), input(p.b, p.b_grad), input(p.y, p.y_grad)});
     }},
    {"keeps seeds without a copy", [] {
       Doubles x(40, wave), y(40, one), seed(40, other_wave), x_grad{40};
       const Pullback pullback = PULLBACK(smooth, (1, 8, 0), (37, WITH(x), WITH(y)), (seed, x_grad));
       EXPECT(pullback.saved_bytes() == 0 && pullback.workspace_bytes() == 0);
       verify(pullback, {x, y}, {input(x, x_grad)}, {{y, seed}});
     }},
    {"null gradients", [] {
       Products p;
       p.wanted_k = p.wanted_b = nullptr;
       p.check({input(p.a, p.a_grad)});
     }},
    {"null seed", [] {
       Products p;
       p.y_seed = nullptr, p.seed = Doubles(40, [](int) { return 0; });
       p.check({input(p.k, p.k_grad), input(p.a, p.a_grad)});
     }},
    {"empty grid", [] {
       Products p;
       p.blocks = 0, p.wanted_y = p.y_grad;
       p.check({input(p.k, p.k_grad), input(p.a, p.a_grad), input(p.y, p.y_grad)});
     }},
    {"empty arrays", [] {
       Doubles k_grad{1};
       double* none = nullptr;
       run(PULLBACK(product, (1, 8, 0), (0, 2, none, 0, none, 0, none, 0), (none, k_grad, none, none, none)), {});
       EXPECT(k_grad.get(0) == 0);
     }},
    {"misaligned seeds and gradients", [] {
       Products p;
       p.y_seed = p.seed = Doubles(40, wave, 1), p.a_grad = Doubles(40, 3), p.b = Doubles(40, wave, 1);
       p.check({input(p.a, p.a_grad), input(p.b, p.b_grad)});
     }},
    {"in place", [] {
       Products p;
       p.y = p.a;
       p.check({input(p.k, p.k_grad), input(p.a, p.a_grad), input(p.b, p.b_grad)});
     }},
    {"one array three times, with one gradient", [] {
       Products p;
       p.y = p.b = p.a, p.wanted_y = p.wanted_b = p.a_grad = Doubles(40, 1);
       p.check({input(p.k, p.k_grad), input(p.a, p.a_grad)});
     }},
    {"an output that is left out", [] {
       Products p;
       Pullback pullback = p.pullback();
       pullback.backward = [&](void* s, Size s_bytes, void* room, Size room_bytes) {
         return product_backward(p.blocks, 8, 0, nullptr, s, s_bytes, room, room_bytes, p.n, p.k, WITH(p.a), WITH(p.b), nullptr,
                                 40, p.seed, p.k_grad, p.a_grad, p.b_grad, nullptr);
       };
       verify(pullback, {p.a, p.b, p.y}, {input(p.a, p.a_grad)}, {{p.y, p.seed}});
     }},
    {"errors come before any launch", [] {
       Products p;
       const Memory room(1 << 16);
       auto backward = [&](Size saved, Size workspace, Size shift = 0) {
         return [=, &p] { return p.pullback().backward(room.start, saved, room.start + 1024 + shift, workspace); };
       };
       p.y = p.a;
       expect_error(cudaErrorMemoryAllocation, [&] { return p.pullback().forward(room.start, 319); }, p.y);
       expect_error(cudaErrorMemoryAllocation, backward(319, 1 << 15), p.a_grad);
       expect_error(cudaErrorMemoryAllocation, backward(512, p.pullback().workspace_bytes() - 1), p.a_grad);
       expect_error(cudaErrorInvalidValue, backward(512, 1 << 15, 8), p.a_grad);
       p.y.start += 8;
       expect_error(cudaErrorInvalidValue, [&] { return p.pullback().forward(room.start, 512); }, p.y);
       expect_error(cudaErrorInvalidValue, backward(512, 1 << 15), p.a_grad);
       p.y = Doubles(40), p.wanted_b = (double*)p.seed + 39;
       expect_error(cudaErrorInvalidValue, backward(512, 1 << 15), p.a_grad);
       p.wanted_b = p.b_grad, p.b.start = nullptr;
       expect_error(cudaErrorInvalidValue, backward(512, 1 << 15), p.a_grad);
     }},
    {"not in place unless elementwise", [] {
       Doubles x(9, wave), seed(9, wave), x_grad{9};
       const Memory room(1 << 12);
       const Pullback pullback = PULLBACK(smooth, (1, 8, 0), (9, WITH(x), WITH(x)), (seed, x_grad));
       expect_error(cudaErrorInvalidValue, [&] { return pullback.backward(nullptr, 0, room.start, room.bytes); }, x_grad);
     }},
    {"not two outputs in one place", [] {
       Doubles x(8, wave), seed(8, wave), x_grad{8};
       const Memory room(1 << 12);
       const Pullback pullback = PULLBACK(sums, (1, 8, 0), (WITH(x), WITH(x), WITH(x)), (seed, x_grad));
       expect_error(cudaErrorInvalidValue, [&] { return pullback.forward(room.start, room.bytes); }, x);
     }},
    {"updated arrays", [] {
       Doubles rate(4, other_wave), state(21, wave), seed(21, other_wave), rate_grad{4}, state_grad{21};
       Array<int> steps(21, [](int i) { return i; });
       verify(PULLBACK(update, (4, 4, 0), (21, WITH(rate), WITH(state), WITH(steps)), (seed, rate_grad, state_grad)),
              {rate, state, steps}, {input(rate, rate_grad), input(state, state_grad)}, {{state, seed}});
     }},
    {"a long row that is normalised in place", [] {
       Doubles x(2000, wave), y(2000, one), seed(2000, other_wave), x_grad{2000};
       const Pullback pullback = PULLBACK(softmax, (1, 2, 0), (1000, WITH(x), WITH(y)), (seed, x_grad));
       EXPECT(pullback.saved_bytes() == 0);
       verify(pullback, {x, y}, {input(x, x_grad)}, {{y, seed}});
     }},
    {"a log that the arguments bound", [] {
       Doubles x(600, wave), y(600, one), seed(600, other_wave), x_grad{600};
       const Pullback pullback = PULLBACK(relax, (1, 2, 0), (300, 5, WITH(x), WITH(y)), (seed, x_grad));
       // A warp's logs of 17 bytes an entry, with some slack.
       EXPECT(pullback.workspace_bytes() > 32 * 17 * 1490 && pullback.workspace_bytes() < 32 * 17 * 1490 * 4);
       verify(pullback, {x, y}, {input(x, x_grad)}, {{y, seed}});
     }},
    {"a log without a bound", [] {
       Doubles x(1500, wave), y(1500, one), seed(1500, other_wave), x_grad{1500};
       Array<int> start(3, [](int i) { return i * i * 375; });
       Pullback pullback = PULLBACK(ragged, (1, 2, 0), (WITH(start), WITH(x), WITH(y)), (seed, x_grad));
       verify(pullback, {x, y}, {input(x, x_grad)}, {{y, seed}});
     }},
    {"seeds that two threads take", [] {
       for (int stride : {0, 1}) {
         Doubles x(8, wave), y(8, one), seed(8, other_wave), x_grad{8};
         verify(PULLBACK(pairs, (1, dim3(8, 2 - stride), 0), (stride, WITH(x), WITH(y)), (seed, x_grad)), {x, y},
                {input(x, x_grad)}, {{y, seed}});
       }
     }},
    {"a pointer to the end", [] {
       Doubles x(9, wave), seed(9, other_wave), x_grad{9};
       verify(PULLBACK(sweep, (1, 1, 0), (WITH(x), (double*)x + 7, 0), (seed, x_grad, nullptr)), {x}, {input(x, x_grad)}, {{x, seed}});
     }},
    {"in place, with a seed for each parameter", [] {
       Doubles x(9, wave), seed(9, other_wave), other(9, wave), x_grad{9};
       double* x_seed = seed;
       const Pullback pullback = PULLBACK(square, (1, 8, 0), (7, WITH(x), WITH(x)), (x_seed, seed, x_grad, x_grad));
       verify(pullback, {x}, {input(x, x_grad)}, {{x, seed}});
       x_seed = other;
       const Memory room(1 << 12);
       expect_error(cudaErrorInvalidValue, [&] { return pullback.backward(room.start, 512, room.start + 512, 2048); }, x_grad);
     }},
    {"accessors", [] {
       Doubles x(20, wave), y(10, other_wave), seed(10, wave), x_grad{20}, y_grad{10};
       verify(PULLBACK(views, (2, 4, 0), (9, View(x, 2), 20, View(y, 1), 10), (seed, x_grad, y_grad)), {x, y},
              {input(x, x_grad), input(y, y_grad)}, {{y, seed}});
     }},
    {"structs of values and pointers", [] {
       Doubles first(6, wave), second(6, other_wave), in(6, wave), out(6, one), seed(6, other_wave);
       Doubles m_grad{4}, first_grad{6}, second_grad{6}, in_grad{6};
       Array<int> pick(6, [](int i) { return i / 2; });
       Mix m = {0.7, {first, second}, pick};
       Input gain = input(m.gain, m_grad);
       gain.is_varied = [](Size i) { return i == 0; };
       verify(PULLBACK(mix, (1, 8, 0), (5, m, 6, 6, 6, Cursor{in, out}, 6, 6),
                       (seed, (Mix*)m_grad.start, first_grad, second_grad, in_grad)),
              {first, second, in, out}, {gain, input(first, first_grad), input(second, second_grad), input(in, in_grad)},
              {{out, seed}});
     }},
    {"fields", [] {
       Doubles p(10, wave), seed(10, other_wave), p_grad{10};
       Doubles of_position(10, [](int i) { return i % 2 == 0 ? other_wave(i) : 0; });
       Input velocity = input(p, p_grad);
       velocity.is_varied = [](Size i) { return i % 2 == 1; };
       verify(PULLBACK(drift, (1, 8, 0), (4, (Particle*)p.start, 5), ((Particle*)seed.start, (Particle*)p_grad.start)),
              {p, seed}, {velocity}, {{p, of_position}});
     }},
    {"globals", [] {
       Doubles x(8, wave), y(8, one), y_seed(8, other_wave), history_seed(8, wave), x_grad{8}, history_grad{8}, weights_grad{2};
       const Doubles past((char*)kerngrad::device_address(history), 64);
       for (int i = 0; i < 8; i++) past.set(i, other_wave(i));
       verify(PULLBACK(remember, (1, 8, 0), (WITH(x), WITH(y)), (y_seed, history_seed, x_grad, weights_grad, history_grad)),
              {x, y, past}, {input(x, x_grad), input(past, history_grad)}, {{y, y_seed}, {past, history_seed}});
       double expected = 0;
       for (int i = 0; i < 8; i += 2) expected += other_wave(i) * wave(i) * other_wave(i);
       EXPECT(fabs(weights_grad.get(0) - expected) < 1e-12);
     }},
    {"shadows past 48 KB", [] {
       Doubles x(33, wave), y(33, one), seed(33, other_wave), x_grad{33};
       verify(PULLBACK(tiled, (1, 33, 33 * 8), (WITH(x), WITH(y)), (seed, x_grad)), {x, y}, {input(x, x_grad)}, {{y, seed}});
     }},
    {"16-bit sums are rounded once", [] {
       using T = __nv_bfloat16;
       Array<T> w(1, one), x(1024, one), y{1024}, seed(1024, one), w_grad{1}, x_grad{1024};
       sum_in_float(PULLBACK_OF(ops::scale, <T>, (32, 32, 0), (1024, WITH(w), WITH(x), WITH(y)), (seed, w_grad, x_grad)), w_grad, 1024);
       EXPECT(x_grad.get(1023) == 1);
     }},
    {"another instance of the template", [] {
       Array<float> w(1, one), x(5, one), y{5}, seed(5, one), w_grad{1}, x_grad{5};
       sum_in_float(PULLBACK_OF(ops::scale, <float>, (1, 32, 0), (5, WITH(w), WITH(x), WITH(y)), (seed, w_grad, x_grad)), w_grad, 5);
     }},
    {"16-bit numbers behind a void*", [] {
       Array<__half> x(2, one), y{8192}, seed(8192, one), x_grad{2};
       sum_in_float(PULLBACK(untyped, (8, 32, 0), (4096, x.start, 4, y.start, y.bytes), (seed.start, x_grad.start)), x_grad, 8192);
     }},
};

int main() {
  for (const auto& [name, scenario] : scenarios) {
    std::string outcome = "ok";
    try {
      scenario();
    } catch (const std::string& problem) {
      outcome = problem;
    }
    printf("%s: %s\n", name, outcome.c_str());
    fflush(stdout);
  }
}
