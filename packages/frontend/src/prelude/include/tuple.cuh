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
template <size_t I, class... T> auto& get(tuple<T...>& t) { if constexpr (I == 0) return t.head; else return get<I - 1>(t.tail); }
template <size_t I, class A, class B> auto& get(pair<A, B>& p) { if constexpr (I == 0) return p.first; else return p.second; }
template <size_t I, class... T> auto& get(const tuple<T...>& t) { if constexpr (I == 0) return t.head; else return get<I - 1>(t.tail); }
template <size_t I, class A, class B> auto& get(const pair<A, B>& p) { if constexpr (I == 0) return p.first; else return p.second; }
template <class... T> tuple(T...) -> tuple<T...>;
template <class... T> tuple<T...> make_tuple(T... values) { return tuple<T...>(values...); }
template <class... T> tuple<T&...> tie(T&... places) { return tuple<T&...>(places...); }
struct __ignored { template <class T> const __ignored& operator=(const T&) const { return *this; } };
constexpr __ignored ignore = {};
}
