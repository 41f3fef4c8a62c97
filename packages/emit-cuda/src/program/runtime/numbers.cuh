#pragma once

// A float or a double of the host code that may depend on an input. It never turns into a plain one unasked, so the
// C++ compiler rejects any flow that would lose a derivative.
template <class T>
class Number;

template <class T> struct IsNumber : std::false_type {};
template <class T> struct IsNumber<Number<T>> : std::true_type {};
template <class... A> constexpr bool has_number = (IsNumber<A>::value || ...);
template <class A> constexpr bool is_scalar = IsNumber<A>::value || std::is_arithmetic_v<A> || std::is_enum_v<A>;
template <class A, class B> using IfNumbers = std::enable_if_t<has_number<A, B> && is_scalar<A> && is_scalar<B>, int>;
template <class I> using IfInteger = std::enable_if_t<std::is_integral_v<I>, int>;

// A type with numbers in the place of its floats and doubles.
template <class T> struct Activated { using type = T; };
template <class T> using Active = typename Activated<T>::type;
template <> struct Activated<float> { using type = Number<float>; };
template <> struct Activated<double> { using type = Number<double>; };
template <class T> struct Activated<const T> { using type = const Active<T>; };
template <class T> struct Activated<T*> { using type = Active<T>*; };
template <class T> struct Activated<T&> { using type = Active<T>&; };
template <class T> struct Activated<T[]> { using type = Active<T>[]; };
template <class T, size_t N> struct Activated<T[N]> { using type = Active<T>[N]; };
template <class T, size_t N> struct Activated<const T[N]> { using type = const Active<T>[N]; };
template <class T> struct Activated<std::vector<T>> { using type = std::vector<Active<T>>; };
template <class T, size_t N> struct Activated<std::array<T, N>> { using type = std::array<Active<T>, N>; };
template <class T> struct Activated<std::unique_ptr<T>> { using type = std::unique_ptr<Active<T>>; };
template <class T> struct Activated<std::shared_ptr<T>> { using type = std::shared_ptr<Active<T>>; };

// What a template's parameter or a decltype would have been, had the numbers been passive.
template <class T> struct Deactivated { using type = T; };
template <class T> using Passive = typename Deactivated<T>::type;
template <class T> struct Deactivated<Number<T>> { using type = T; };
template <class T> struct Deactivated<const T> { using type = const Passive<T>; };
template <class T> struct Deactivated<T*> { using type = Passive<T>*; };
template <class T> struct Deactivated<T&> { using type = Passive<T>&; };
template <class T> struct Deactivated<T&&> { using type = Passive<T>&&; };
template <class T> struct Deactivated<std::vector<T>> { using type = std::vector<Passive<T>>; };
template <class T, size_t N> struct Deactivated<std::array<T, N>> { using type = std::array<Passive<T>, N>; };

template <class A> const A& value(const A& plain) { return plain; }
template <class T> T value(const Number<T>& number) { return number.held; }
template <class A> Cell cell_of(const A&) { return {}; }
template <class T> Cell cell_of(const Number<T>& x) { return record ? record->cells.cell_at(&x, sizeof(T)) : Cell(); }

// Code that tests for an exact zero usually skips a term there, or a factor at one. Its derivative need not be zero.
template <class T> void require_no_shortcut(const Number<T>& tested) {
  if (record && record->skip_test && (value(tested) == 0 || value(tested) == 1) && cell_of(tested))
    record->skip_test->refuse(value(tested) == 0 ? "0" : "1");
  if (value(tested) == 0 && cell_of(tested))
    fail("the host tests an active number that is exactly 0, and may skip a term that has a derivative. "
         "Remove the test, or test kerngrad::stop_gradient of the number");
}

inline void note_output(FILE* file, std::ios* stream = nullptr) {
  if (record && record->on_output) record->on_output(file, stream);
}

template <class T>
class Number {
 public:
  T held;

  Number() : Number(T(), Cell()) {}
  Number(T from, Cell cell) : held(from) {
    if (record) record->cells.place({(const char*)this, 1, sizeof(T), std::move(cell)});
  }
  Number(const Number& from) : Number(from.held, cell_of(from)) {}
  template <class A, std::enable_if_t<is_scalar<A>, int> = 0>
  Number(const A& from) : Number(T(value(from)), cell_of(from)) {}
  ~Number() {
    if (record) record->cells.forget(this, sizeof(T));
  }

  Number& operator=(const Number& from) {
    if (record) record->cells.write({(const char*)this, 1, sizeof(T), cell_of(from)});
    held = from.held;
    return *this;
  }
  template <class A> Number& operator+=(const A& other) { return *this = *this + other; }
  template <class A> Number& operator-=(const A& other) { return *this = *this - other; }
  template <class A> Number& operator*=(const A& other) { return *this = *this * other; }
  template <class A> Number& operator/=(const A& other) { return *this = *this / other; }
  Number& operator++() { return *this += 1; }
  Number& operator--() { return *this -= 1; }
  Number operator++(int) { return std::exchange(*this, *this + 1); }
  Number operator--(int) { return std::exchange(*this, *this - 1); }
  Number operator+() const { return *this; }
  Number operator-() const { return *this * T(-1); }

  template <class I, IfInteger<I> = 0>
  operator I() const {
    if (std::is_same_v<I, bool> && held == 0) require_no_shortcut(*this);
    return I(held);
  }

  template <class Stream>
  friend auto operator<<(Stream&& stream, const Number& number) -> decltype(std::forward<Stream>(stream) << T()) {
    if constexpr (std::is_base_of_v<std::ios, std::decay_t<Stream>>) note_output(nullptr, &stream);
    else fail("an active number is given to the operator<< of a class that is not in the source, and is no std::ostream. "
              "If that only prints it, pass it through kerngrad::stop_gradient.");
    return std::forward<Stream>(stream) << number.held;
  }
};

template <class T, class A, class B = int>
auto derived(const char* operation, T result, const A& a, double by_a, const B& b = 0, double by_b = 0) {
  if constexpr (has_number<A, B>)
    return Number<T>(result, record ? record->cells.combine(cell_of(a), by_a, cell_of(b), by_b, operation, value(a), value(b)) : Cell());
  else
    return result;
}

// Whether a term of a sum is a magic constant, which rounds the other to an integer.
template <class A, class B> bool rounds(const A& term, const B& other) {
  const double least = sizeof(value(term) + value(other)) == 4 ? 0x1p23 : 0x1p52, size = std::fabs(double(value(term)));
  return !has_number<A> && (size == least || size == 1.5 * least) && std::fabs(double(value(other))) < least;
}

#define KERNGRAD_OPERATOR(symbol, by_a, by_b)                     \
  template <class A, class B, IfNumbers<A, B> = 0>                \
  auto operator symbol(const A& a, const B& b) {                  \
    [[maybe_unused]] const double x = value(a), y = value(b);     \
    return derived(#symbol, value(a) symbol value(b), a, by_a, b, by_b); \
  }                                                               \
  template <class I, class T, IfInteger<I> = 0>                   \
  I& operator symbol##=(I& a, const Number<T>& b) { return a symbol##= b.held; }
KERNGRAD_OPERATOR(+, !rounds(b, a), !rounds(a, b))
KERNGRAD_OPERATOR(-, !rounds(b, a), -!rounds(a, b))
KERNGRAD_OPERATOR(*, y, x)
KERNGRAD_OPERATOR(/, 1 / y, -x / y / y)
#undef KERNGRAD_OPERATOR

template <class A, class B> void note_comparison(const A& a, const B& b) {
  // A comparison takes no derivative, so a loop that finds a root is not told of it.
  const auto is_active = [](const auto& x) { return !record->cells.parts_in((const char*)&x, (const char*)(&x + 1)).empty(); };
  if (!record) return;
  const bool is_a_active = has_number<A> && is_active(a), is_b_active = has_number<B> && is_active(b);
  note_tolerance(value(a), is_a_active, value(b), is_b_active);
  if (record->skip_test && is_a_active) record->skip_test->compare(value(a), value(b));
  if (record->skip_test && is_b_active) record->skip_test->compare(value(b), value(a));
}

#define KERNGRAD_COMPARISON(symbol)                \
  template <class A, class B, IfNumbers<A, B> = 0> \
  bool operator symbol(const A& a, const B& b) { return note_comparison(a, b), value(a) symbol value(b); }
KERNGRAD_COMPARISON(<) KERNGRAD_COMPARISON(<=) KERNGRAD_COMPARISON(>) KERNGRAD_COMPARISON(>=)
#undef KERNGRAD_COMPARISON

template <class A, class B, IfNumbers<A, B> = 0>
bool operator==(const A& a, const B& b) {
  if (value(a) != value(b)) return false;
  if constexpr (has_number<A>)
    if (!cell_of(b)) require_no_shortcut(a);
  if constexpr (has_number<B>)
    if (!cell_of(a)) require_no_shortcut(b);
  return true;
}
template <class A, class B, IfNumbers<A, B> = 0>
bool operator!=(const A& a, const B& b) { return !(a == b); }

// Where a value is finite but its slope is not, the slope is 0.
inline double slope_at(double result, double slope) { return std::isfinite(result) && !std::isfinite(slope) ? 0 : slope; }

template <class A> auto as_float(const A& a) { return std::conditional_t<has_number<A>, Number<float>, float>(a); }

// The slopes are in terms of the arguments x and y, and of the result z.
#define KERNGRAD_FUNCTION(name, slope)                         \
  template <class A> auto name(const A& a) {                   \
    const auto result = std::name(value(a));                   \
    [[maybe_unused]] const double x = value(a), z = result;    \
    return derived(#name, result, a, slope_at(z, slope));      \
  }                                                            \
  template <class A> auto name##f(const A& a) { return host::name(as_float(a)); }
KERNGRAD_FUNCTION(sqrt, 0.5 / z)
KERNGRAD_FUNCTION(cbrt, 1 / (3 * z * z))
KERNGRAD_FUNCTION(exp, z)
KERNGRAD_FUNCTION(expm1, std::exp(x))
KERNGRAD_FUNCTION(log, 1 / x)
KERNGRAD_FUNCTION(log2, 1 / (x * std::log(2.0)))
KERNGRAD_FUNCTION(log10, 1 / (x * std::log(10.0)))
KERNGRAD_FUNCTION(log1p, 1 / (1 + x))
KERNGRAD_FUNCTION(sin, std::cos(x))
KERNGRAD_FUNCTION(cos, -std::sin(x))
KERNGRAD_FUNCTION(tan, 1 + z * z)
KERNGRAD_FUNCTION(asin, 1 / std::sqrt((1 - x) * (1 + x)))
KERNGRAD_FUNCTION(acos, -1 / std::sqrt((1 - x) * (1 + x)))
KERNGRAD_FUNCTION(atan, 1 / (1 + x * x))
KERNGRAD_FUNCTION(sinh, std::cosh(x))
KERNGRAD_FUNCTION(cosh, std::sinh(x))
KERNGRAD_FUNCTION(tanh, 1 / (std::cosh(x) * std::cosh(x)))
KERNGRAD_FUNCTION(erf, std::exp(-x * x) / std::sqrt(std::atan(1.0)))
KERNGRAD_FUNCTION(fabs, (x > 0) - (x < 0))
KERNGRAD_FUNCTION(abs, (x > 0) - (x < 0))
KERNGRAD_FUNCTION(floor, 0)
KERNGRAD_FUNCTION(ceil, 0)
KERNGRAD_FUNCTION(round, 0)
KERNGRAD_FUNCTION(trunc, 0)
#undef KERNGRAD_FUNCTION

#define KERNGRAD_FUNCTION(name, by_a, by_b)                                  \
  template <class A, class B> auto name(const A& a, const B& b) {            \
    const auto result = std::name(value(a), value(b));                       \
    [[maybe_unused]] const double x = value(a), y = value(b), z = result;    \
    return derived(#name, result, a, slope_at(z, by_a), b, slope_at(z, by_b)); \
  }                                                                          \
  template <class A, class B> auto name##f(const A& a, const B& b) { return host::name(as_float(a), as_float(b)); }
KERNGRAD_FUNCTION(pow, y * std::pow(x, y - 1), z * std::log(x))
KERNGRAD_FUNCTION(atan2, y / (x * x + y * y), -x / (x * x + y * y))
KERNGRAD_FUNCTION(hypot, x / z, y / z)
KERNGRAD_FUNCTION(fmin, x == y ? 0.5 : x == z, x == y ? 0.5 : y == z)
KERNGRAD_FUNCTION(fmax, x == y ? 0.5 : x == z, x == y ? 0.5 : y == z)
#undef KERNGRAD_FUNCTION

template <class Named, class A, class B>
using Chosen = std::conditional_t<std::is_void_v<Named>, std::decay_t<decltype(std::declval<A>() + std::declval<B>())>, Active<Named>>;

// A tie gives half to each.
template <class Result> Result choose(const Result& a, const Result& b, bool takes_second) {
  return a == b ? Result(derived("tie", value(a), a, 0.5, b, 0.5)) : takes_second ? b : a;
}
template <class Named = void, class A, class B> auto min(const A& a, const B& b) { return choose<Chosen<Named, A, B>>(a, b, b < a); }
template <class Named = void, class A, class B> auto max(const A& a, const B& b) { return choose<Chosen<Named, A, B>>(a, b, a < b); }

template <class A> bool isnan(const A& a) { return std::isnan(value(a)); }
template <class A> bool isinf(const A& a) { return std::isinf(value(a)); }
template <class A> bool isfinite(const A& a) { return std::isfinite(value(a)); }
template <class A> auto stop_gradient(const A& a) { return value(a); }
template <class A> std::string to_string(const A& a) { return note_output(nullptr), std::to_string(value(a)); }

template <class Iterator, class A>
auto accumulate(Iterator first, Iterator last, const A& start) {
  return std::accumulate(first, last, Active<A>(start));
}

template <class A> Active<A> activate(const A& a) { return a; }

// An argument of overloads, of which one takes an active number.
template <class A> decltype(auto) as_number(A&& a) {
  if constexpr (std::is_floating_point_v<std::decay_t<A>>) return activate(a);
  else return std::forward<A>(a);
}

template <class... A> int print_to(FILE* file, const char* format, const A&... a) {
  return note_output(file), fprintf(file, format, value(a)...);
}
template <class... A> int print(const char* format, const A&... a) { return print_to(stdout, format, a...); }
template <class... A> int print_into(char* text, const char* format, const A&... a) {
  return note_output(nullptr), sprintf(text, format, value(a)...);
}
template <class... A> int print_within(char* text, size_t size, const char* format, const A&... a) {
  return note_output(nullptr), snprintf(text, size, format, value(a)...);
}
