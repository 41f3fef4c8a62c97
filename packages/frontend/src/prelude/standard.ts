// The parts of the C++ library that device code uses, as `std` and as `cuda::std`.
import { complexIn } from './complex';
import { INTEGER_NAMES } from './core';
import { each, type Library } from './library';
import { cudaLimits, standardLimits } from './limits';

const array = (field: string) => `
template <class T, size_t N> struct array {
  typedef T value_type;
  typedef size_t size_type;
  ${['', 'const']
    .map(
      (c) => `
  ${c} T& operator[](size_t i) ${c} { return ${field}[i]; }
  ${c} T& at(size_t i) ${c} { return ${field}[i]; }
  ${c} T& front() ${c} { return ${field}[0]; }
  ${c} T& back() ${c} { return ${field}[N - 1]; }
  ${c} T* data() ${c} { return ${field}; }
  ${c} T* begin() ${c} { return ${field}; }
  ${c} T* end() ${c} { return ${field} + N; }`,
    )
    .join('')}
  static size_t size() { return N; }
  void fill(const T& value) { for (int i = 0; i < N; i++) ${field}[i] = value; }
 private:
  T ${field}[N];
};
template <size_t I, class T, size_t N> T& get(array<T, N>& a) { return a[I]; }
template <size_t I, class T, size_t N> const T& get(const array<T, N>& a) { return a[I]; }`;

const INTEGERS = [
  'bool',
  'char',
  'signed char',
  'unsigned char',
  'short',
  'unsigned short',
  'int',
  'unsigned',
  'long',
  'unsigned long',
  'long long',
  'unsigned long long',
];
const isOneOf = (types: readonly string[]) =>
  types.map((type) => `is_same<remove_cv_t<T>, ${type}>::value`).join(' || ');

/** The first integer of the same size, except that `long long` stays apart from `long`. */
const withSign = (name: string, sign: string) => `
template <class T> struct ${name} {
  typedef ${['long', 'int', 'short', 'char'].reduce((other, type) => `conditional_t<sizeof(T) == sizeof(${type}), ${sign} ${type}, ${other}>`, 'void')} type;
};
${['signed', 'unsigned'].map((given) => `template <> struct ${name}<${given} long long> { typedef ${sign} long long type; };`).join('\n')}
template <class T> struct ${name}<const T> { typedef const typename ${name}<T>::type type; };
template <class T> using ${name}_t = typename ${name}<T>::type;`;

const traits = `
namespace std {
template <class T, T V> struct integral_constant {
  typedef T value_type;
  static constexpr T value = V;
  operator T() const { return V; }
};
template <bool V> using bool_constant = integral_constant<bool, V>;
using true_type = bool_constant<true>;
using false_type = bool_constant<false>;
template <class A, class B> struct is_same : false_type {};
template <class A> struct is_same<A, A> : true_type {};
template <class A, class B> constexpr bool is_same_v = is_same<A, B>::value;
template <bool V, class T = void> struct enable_if {};
template <class T> struct enable_if<true, T> { typedef T type; };
template <bool V, class T = void> using enable_if_t = typename enable_if<V, T>::type;
template <bool V, class A, class B> struct conditional { typedef A type; };
template <class A, class B> struct conditional<false, A, B> { typedef B type; };
template <bool V, class A, class B> using conditional_t = typename conditional<V, A, B>::type;
${each('remove_const remove_volatile remove_reference remove_pointer', (name) => `template <class T> struct ${name} { typedef T type; };`)}
template <class T> struct remove_const<const T> { typedef T type; };
template <class T> struct remove_volatile<volatile T> { typedef T type; };
template <class T> struct remove_reference<T&> { typedef T type; };
template <class T> struct remove_reference<T&&> { typedef T type; };
template <class T> struct remove_pointer<T*> { typedef T type; };
template <class T> struct remove_pointer<T* const> { typedef T type; };
template <class T> struct remove_cv : remove_const<typename remove_volatile<T>::type> {};
template <class T> T&& declval();
template <class T> T __decay(T);
template <class T> struct decay { typedef decltype(__decay(declval<T>())) type; };
${each('remove_const remove_volatile remove_reference remove_pointer remove_cv decay', (name) => `template <class T> using ${name}_t = typename ${name}<T>::type;`)}
template <class A, class B> struct common_type : decay<decltype(true ? declval<A>() : declval<B>())> {};
template <class A, class B> using common_type_t = typename common_type<A, B>::type;
template <class T> struct is_floating_point : bool_constant<(${isOneOf(['float', 'double'])})> {};
template <class T> struct is_integral : bool_constant<(${isOneOf(INTEGERS)})> {};
template <class T> struct is_arithmetic : bool_constant<(is_floating_point<T>::value || is_integral<T>::value)> {};
template <class T> struct is_signed : bool_constant<(is_arithmetic<T>::value && T(-1) < T(0))> {};
template <class T> struct is_pointer : bool_constant<!is_same<T, remove_pointer_t<T>>::value> {};
template <class T> struct is_const : bool_constant<!is_same<T, remove_const_t<T>>::value> {};
template <class T> struct is_void : is_same<remove_cv_t<T>, void> {};
${each('is_floating_point is_integral is_arithmetic is_signed is_pointer is_const is_void', (name) => `template <class T> constexpr bool ${name}_v = ${name}<T>::value;`)}
template <class T> struct is_unsigned : bool_constant<(is_arithmetic<T>::value && !is_signed<T>::value)> {};
template <class T> constexpr bool is_unsigned_v = is_unsigned<T>::value;
${withSign('make_signed', 'signed')}
${withSign('make_unsigned', 'unsigned')}
template <class... T> using void_t = void;
template <class T, T... I> struct integer_sequence { static size_t size() { return sizeof...(I); } };
template <size_t... I> using index_sequence = integer_sequence<size_t, I...>;
template <class T, int Left, T... I> struct __sequence : __sequence<T, Left - 1, Left - 1, I...> {};
template <class T, T... I> struct __sequence<T, 0, I...> { typedef integer_sequence<T, I...> type; };
template <class T, T N> using make_integer_sequence = typename __sequence<T, N>::type;
template <size_t N> using make_index_sequence = make_integer_sequence<size_t, N>;
template <class T> remove_reference_t<T>&& move(T&& value) { return static_cast<remove_reference_t<T>&&>(value); }
template <class T> T&& forward(remove_reference_t<T>& value) { return static_cast<T&&>(value); }
}`;

const basics = `
namespace std {
${each(`size_t ptrdiff_t ${INTEGER_NAMES} printf memcpy memset labs llabs`, (name) => `using ::${name};`)}
template <class T> T min(const T& a, const T& b) { return __kerngrad_smaller(a, b); }
template <class T> T max(const T& a, const T& b) { return __kerngrad_larger(a, b); }
${each('min max', (name) => `template <class T, size_t N> T ${name}(const T (&all)[N]) { T best = all[0]; for (int i = 1; i < N; i++) best = ${name}(best, all[i]); return best; }`)}
template <class T> T clamp(const T& v, const T& low, const T& high) { return __kerngrad_smaller(__kerngrad_larger(v, low), high); }
template <class T> const T& __choose_min(const T& a, const T& b) { return b < a ? b : a; }
template <class T> const T& __choose_max(const T& a, const T& b) { return a < b ? b : a; }
template <class T> const T& __choose_clamp(const T& v, const T& low, const T& high) { return v < low ? low : high < v ? high : v; }
template <class T, size_t N> size_t size(const T (&)[N]) { return N; }
template <class X, class Y, class Z> auto hypot(X x, Y y, Z z) {
  if constexpr (is_same_v<decltype(hypot(hypot(x, y), z)), float>) return norm3df(x, y, z); else return norm3d(x, y, z);
}
template <class T> void swap(T& a, T& b) { T old = a; a = b; b = old; }
template <class A, class B> struct pair {
  A first;
  B second;
  pair() : first(), second() {}
  pair(const A& a, const B& b) : first(a), second(b) {}
};
template <class A, class B> pair<A, B> make_pair(A a, B b) { return {a, b}; }
${array('_M_elems')}
}`;

const initializerLists = `
namespace std {
template <class T> struct initializer_list {
  const T* items;
  int count;
  const T* begin() const { return items; }
  const T* end() const { return items + count; }
  size_t size() const { return count; }
};
${each('min max', (name) => `template <class List> auto ${name}(const List& all) { auto best = all.items[0]; for (int i = 1; i < all.count; i++) best = ${name}(best, all.items[i]); return best; }`)}
}`;

/** Room for floats that are moved together. Its words are as wide as its alignment lets them be, so that they can carry any. */
const alignedStorage = `
namespace std {
template <size_t Bytes, size_t Alignment = 16> struct aligned_storage {
  static constexpr size_t Width = Alignment < 8 ? Alignment : 8;
  typedef make_unsigned_t<char[Width]> Word;
  struct alignas(Alignment) type { private: Word words[(Bytes + Width - 1) / Width]; };
};
template <size_t Bytes, size_t Alignment = 16> using aligned_storage_t = typename aligned_storage<Bytes, Alignment>::type;
}`;

const operator = (result: string) => (entry: string) => {
  const [name, symbol] = entry.split(':');
  return `
template <class T = void> struct ${name} { ${result} operator()(const T& a, const T& b) const { return a ${symbol} b; } };
template <> struct ${name}<void> { template <class A, class B> auto operator()(const A& a, const B& b) const { return a ${symbol} b; } };`;
};

const functors = `
namespace std {
${each('plus:+ minus:- multiplies:* divides:/ modulus:%', operator('T'))}
${each('less:< greater:> less_equal:<= greater_equal:>= equal_to:== not_equal_to:!=', operator('bool'))}
template <class T> struct negate { T operator()(const T& a) const { return -a; } };
}`;

const tuples = `
namespace std {
template <class... T> struct tuple { void assign(const tuple&) {} };
template <class Head, class... Tail> struct tuple<Head, Tail...> {
  Head head;
  tuple<Tail...> tail;
  tuple() : head(), tail() {}
  tuple(const Head& head, const Tail&... tail) : head(head), tail(tail...) {}
  template <class H, class... T> tuple(const tuple<H, T...>& other) : head(other.head), tail(other.tail) {}
  template <class H, class... T> void assign(const tuple<H, T...>& other) { head = other.head; tail.assign(other.tail); }
  tuple& operator=(const tuple& other) { assign(other); return *this; }
  template <class... T> tuple& operator=(const tuple<T...>& other) { assign(other); return *this; }
  template <class A, class B> tuple& operator=(const pair<A, B>& other) { head = other.first; tail.head = other.second; return *this; }
};
${['', 'const']
  .map(
    (c) => `
template <size_t I, class... T> auto& get(${c} tuple<T...>& t) { if constexpr (I == 0) return t.head; else return get<I - 1>(t.tail); }
template <size_t I, class A, class B> auto& get(${c} pair<A, B>& p) { if constexpr (I == 0) return p.first; else return p.second; }`,
  )
  .join('')}
template <class... T> tuple<T...> make_tuple(T... values) { return tuple<T...>(values...); }
template <class... T> tuple<T&...> tie(T&... places) { return tuple<T&...>(places...); }
struct __ignored { template <class T> const __ignored& operator=(const T&) const { return *this; } };
constexpr __ignored ignore = {};
}`;

/** Unordered or equal values give the maximum's first argument and the minimum's second. */
const extrema = Object.entries({ maximum: '__kerngrad_larger(a, b)', minimum: '__kerngrad_smaller(b, a)' })
  .map(
    ([name, choice]) => `
template <class T = void> struct ${name} { T operator()(const T& a, const T& b) const { return ${choice}; } };
template <> struct ${name}<void> { template <class A, class B> auto operator()(const A& a, const B& b) const { return ${choice}; } };`,
  )
  .join('');

const thrust = `
namespace thrust {
${each('tuple make_tuple tie get pair make_pair swap min max plus minus multiplies divides less greater', (name) => `using std::${name};`)}
${extrema}
}`;

/** Where all the real arguments have one 16-bit type, so has the result. */
const narrowMath = (list: string, parameters: string, given: string) =>
  each(list, (name) => `template <class H> __if_narrow<H> ${name}(${parameters}) { return ::std::${name}(${given}); }`);

const cuda = `
namespace cuda {
namespace std {
using namespace ::std;
${array('__elems_')}
template <class H> using __if_narrow = enable_if_t<is_same_v<H, __half> || is_same_v<H, __nv_bfloat16>, H>;
${narrowMath(
  `abs fabs sqrt cbrt exp exp2 expm1 log log2 log10 log1p logb sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh
   lgamma tgamma ceil floor trunc round rint nearbyint`,
  'H x',
  'float(x)',
)}
${narrowMath('pow atan2 hypot fmin fmax copysign', 'H x, H y', 'float(x), float(y)')}
${narrowMath('hypot', 'H x, H y, H z', 'float(x), float(y), float(z)')}
${narrowMath('ldexp scalbn', 'H x, int n', 'float(x), n')}
${narrowMath('scalbln', 'H x, long n', 'float(x), n')}
${narrowMath('frexp', 'H x, int* exponent', 'float(x), exponent')}
template <class H> __if_narrow<H> nextafter(H x, H y) { __kerngrad_narrow_neighbour(); return x; }
}
${extrema}
template <class A, class B> std::common_type_t<A, B> ceil_div(A a, B b) { return a / b + (a % b != 0); }
}`;

export const standard: readonly Library[] = [
  {
    trigger: /^std::/,
    headers: ['algorithm', 'array', 'cmath', 'cstdint', 'limits', 'type_traits', 'utility'],
    source: basics + traits + standardLimits,
  },
  {
    trigger: /^(plus|minus|multiplies|divides|modulus|negate|less|greater|\w*equal\w*)$/,
    headers: ['functional'],
    source: functors,
  },
  { trigger: /^initializer_list$/, headers: ['initializer_list'], source: initializerLists },
  { trigger: /^aligned_storage(_t)?$/, source: alignedStorage },
  { trigger: /^(tuple|make_tuple|tie|get)$/, headers: ['tuple'], source: tuples },
  {
    trigger: /^thrust::/,
    headers: ['complex', 'extrema', 'functional', 'pair', 'swap', 'tuple'].map((name) => `thrust/${name}.h`),
    source: thrust + complexIn('thrust'),
  },
  {
    trigger: /^cuda::/,
    headers: ['array', 'cmath', 'functional', 'limits', 'tuple', 'type_traits', 'utility'].map(
      (name) => `cuda/std/${name}`,
    ),
    source: cuda + cudaLimits + complexIn('cuda::std'),
  },
  { trigger: /^cuda::(maximum|minimum|ceil_div)$/, headers: ['cuda/cmath', 'cuda/functional'], source: '' },
  { trigger: /^complex$/, headers: ['cuda/std/complex'], source: '' },
];
