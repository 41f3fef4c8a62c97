// `array`, for inclusion in a namespace. ELEMENTS is the library's own name for its field.
template <class T, size_t N> struct array {
  typedef T value_type;
  typedef size_t size_type;
  T& operator[](size_t i) { return ELEMENTS[i]; }
  T& at(size_t i) { return ELEMENTS[i]; }
  T& front() { return ELEMENTS[0]; }
  T& back() { return ELEMENTS[N - 1]; }
  T* data() { return ELEMENTS; }
  T* begin() { return ELEMENTS; }
  T* end() { return ELEMENTS + N; }
  const T& operator[](size_t i) const { return ELEMENTS[i]; }
  const T& at(size_t i) const { return ELEMENTS[i]; }
  const T& front() const { return ELEMENTS[0]; }
  const T& back() const { return ELEMENTS[N - 1]; }
  const T* data() const { return ELEMENTS; }
  const T* begin() const { return ELEMENTS; }
  const T* end() const { return ELEMENTS + N; }
  static size_t size() { return N; }
  void fill(const T& value) { for (int i = 0; i < N; i++) ELEMENTS[i] = value; }
 private:
  T ELEMENTS[N];
};
template <size_t I, class T, size_t N> T& get(array<T, N>& a) { return a[I]; }
template <size_t I, class T, size_t N> const T& get(const array<T, N>& a) { return a[I]; }
