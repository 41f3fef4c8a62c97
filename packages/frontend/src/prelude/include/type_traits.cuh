#define IS(type) is_same<remove_cv_t<T>, type>::value

// The first integer of the same size, except that `long long` stays apart from `long`.
#define WITH_SIGN(name, sign) \
  template <class T> struct name { \
    typedef conditional_t<sizeof(T) == sizeof(char), sign char, \
            conditional_t<sizeof(T) == sizeof(short), sign short, \
            conditional_t<sizeof(T) == sizeof(int), sign int, \
            conditional_t<sizeof(T) == sizeof(long), sign long, void>>>> type; \
  }; \
  template <> struct name<signed long long> { typedef sign long long type; }; \
  template <> struct name<unsigned long long> { typedef sign long long type; }; \
  template <class T> struct name<const T> { typedef const typename name<T>::type type; }; \
  template <class T> using name##_t = typename name<T>::type;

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
template <class T> struct remove_const { typedef T type; };
template <class T> struct remove_volatile { typedef T type; };
template <class T> struct remove_reference { typedef T type; };
template <class T> struct remove_pointer { typedef T type; };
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
template <class T> using remove_const_t = typename remove_const<T>::type;
template <class T> using remove_volatile_t = typename remove_volatile<T>::type;
template <class T> using remove_reference_t = typename remove_reference<T>::type;
template <class T> using remove_pointer_t = typename remove_pointer<T>::type;
template <class T> using remove_cv_t = typename remove_cv<T>::type;
template <class T> using decay_t = typename decay<T>::type;
template <class A, class B> struct common_type : decay<decltype(true ? declval<A>() : declval<B>())> {};
template <class A, class B> using common_type_t = typename common_type<A, B>::type;
template <class T> struct is_floating_point : bool_constant<(IS(float) || IS(double))> {};
template <class T> struct is_integral : bool_constant<(
    IS(bool) || IS(char) || IS(signed char) || IS(unsigned char) || IS(short) || IS(unsigned short) || IS(int) ||
    IS(unsigned) || IS(long) || IS(unsigned long) || IS(long long) || IS(unsigned long long))> {};
template <class T> struct is_arithmetic : bool_constant<(is_floating_point<T>::value || is_integral<T>::value)> {};
template <class T> struct is_signed : bool_constant<(is_arithmetic<T>::value && T(-1) < T(0))> {};
template <class T> struct is_pointer : bool_constant<!is_same<T, remove_pointer_t<T>>::value> {};
template <class T> struct is_const : bool_constant<!is_same<T, remove_const_t<T>>::value> {};
template <class T> struct is_void : is_same<remove_cv_t<T>, void> {};
template <class T> constexpr bool is_floating_point_v = is_floating_point<T>::value;
template <class T> constexpr bool is_integral_v = is_integral<T>::value;
template <class T> constexpr bool is_arithmetic_v = is_arithmetic<T>::value;
template <class T> constexpr bool is_signed_v = is_signed<T>::value;
template <class T> constexpr bool is_pointer_v = is_pointer<T>::value;
template <class T> constexpr bool is_const_v = is_const<T>::value;
template <class T> constexpr bool is_void_v = is_void<T>::value;
template <class T> struct is_unsigned : bool_constant<(is_arithmetic<T>::value && !is_signed<T>::value)> {};
template <class T> constexpr bool is_unsigned_v = is_unsigned<T>::value;
WITH_SIGN(make_signed, signed)
WITH_SIGN(make_unsigned, unsigned)
template <class... T> using void_t = void;
template <class T, T... I> struct integer_sequence { static size_t size() { return sizeof...(I); } };
template <size_t... I> using index_sequence = integer_sequence<size_t, I...>;
template <class T, int Left, T... I> struct __sequence : __sequence<T, Left - 1, Left - 1, I...> {};
template <class T, T... I> struct __sequence<T, 0, I...> { typedef integer_sequence<T, I...> type; };
template <class T, T N> using make_integer_sequence = typename __sequence<T, N>::type;
template <size_t N> using make_index_sequence = make_integer_sequence<size_t, N>;
template <class T> remove_reference_t<T>&& move(T&& value) { return static_cast<remove_reference_t<T>&&>(value); }
template <class T> T&& forward(remove_reference_t<T>& value) { return static_cast<T&&>(value); }
}
