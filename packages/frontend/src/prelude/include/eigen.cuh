// Eigen's types of fixed size. An operand is a plain matrix, a view of one, or an expression that is evaluated when it is used.
namespace Eigen {
typedef long Index;
constexpr int Dynamic = -1;
enum StorageOptions { ColMajor = 0, RowMajor = 1, AutoAlign = 0, DontAlign = 2 };
enum AlignmentType { Unaligned = 0, Aligned16 = 16, Aligned = 16 };

#define SHAPE class T, int R, int C, int Options = (R == 1 && C != 1 ? 1 : 0), int MaxRows = R, int MaxColumns = C
template <SHAPE> struct Matrix;
template <SHAPE> struct Array;
template <class T, int R, int C, bool IsArray> using __Plain = std::conditional_t<IsArray, Array<T, R, C>, Matrix<T, R, C>>;
template <class T, int R, int C, bool IsArray, int Down, int Across> struct __View;
template <class Plain, class Compute, class Operands> struct __Lazy;

#define EACH(R, C) _Pragma("unroll") for (int j = 0; j < C; j++) _Pragma("unroll") for (int i = 0; i < R; i++)
#define ROWS D::RowsAtCompileTime
#define COLUMNS D::ColsAtCompileTime
#define SCALAR typename D::Scalar

template <class Plain, class Item> Plain __tabulate(Item item) {
  Plain result;
  EACH(Plain::RowsAtCompileTime, Plain::ColsAtCompileTime) result.__at(i, j) = item(i, j);
  return result;
}

// An assignment here evaluates its right side first, and Eigen's mostly does not. The two agree unless an operand that Eigen reads
// late overlaps the destination, which `__check` rules out. It hands each operand what is known of how Eigen reads it.
struct __Reading {
  bool inStep;       // an element is read only for the destination's element in the same place
  bool isWhole;      // it is the whole right side, so an inverse is written straight to the destination
  bool isUnbuffered; // a product gets no temporary
};

template <class A, class B> struct __Elementwise {
  A a;
  B b;
  template <class To> void __check(const To& to, __Reading how) const {
    how.isWhole = false;
    a.__check(to, how), b.__check(to, how);
  }
};

struct __Nothing {
  template <class To> void __check(const To&, __Reading) const {}
};

template <class A> struct __Moved {
  A a;
  bool keepsPlaces, isDiagonal;
  template <class To> void __check(const To& to, __Reading how) const {
    a.__check(to, __Reading{how.inStep && keepsPlaces, false, how.isUnbuffered || isDiagonal});
  }
};

template <class A> struct __Inverted {
  A a;
  template <class To> void __check(const To& to, __Reading how) const {
    if (how.isWhole || how.isUnbuffered) a.__check(to, __Reading{false, false, how.isUnbuffered});
  }
};

// A product with a diagonal matrix is never buffered.
template <class A> struct __Diagonal : __Moved<A> {
  explicit __Diagonal(A a) : __Moved<A>{a, false, false} {}
};
template <class D> struct __IsDiagonal : std::false_type {};
template <class Plain, class Compute, class A> struct __IsDiagonal<__Lazy<Plain, Compute, __Diagonal<A>>> : std::true_type {};

template <class A, class B> struct __Multiplied {
  A a;
  B b;
  template <class To> void __check(const To& to, __Reading how) const {
    constexpr bool scales = __IsDiagonal<A>::value || __IsDiagonal<B>::value;
    if (scales || how.isUnbuffered) __Elementwise<A, B>{a, b}.__check(to, __Reading{how.inStep && scales, false, how.isUnbuffered});
  }
};

// A product with one element is also a number.
template <class Plain, class Compute, class Operands> struct __Inner : __Lazy<Plain, Compute, Operands> {
  __Inner(Operands operands, Compute compute) : __Lazy<Plain, Compute, Operands>(operands, compute) {}
  operator typename Plain::Scalar() const { return this->value(); }
};

template <class Operands, class Compute> auto __later(Operands operands, Compute compute) {
  return __Lazy<decltype(compute(operands)), Compute, Operands>(operands, compute);
}

template <class Operands, class Compute> auto __product(Operands operands, Compute compute) {
  typedef decltype(compute(operands)) Plain;
  if constexpr (Plain::SizeAtCompileTime == 1) return __Inner<Plain, Compute, Operands>(operands, compute);
  else return __later(operands, compute);
}

template <class A, class F> auto __map(A a, F f) {
  typedef __Elementwise<A, __Nothing> Operands;
  return __later(Operands{a, {}}, [f](const Operands& of) {
    const auto from = of.a.eval();
    typedef __Plain<decltype(f(from.__at(0, 0))), A::RowsAtCompileTime, A::ColsAtCompileTime, A::__is_array> Result;
    return __tabulate<Result>([&](int i, int j) { return f(from.__at(i, j)); });
  });
}

template <class A, class B, class F> auto __zip(A a, B b, F f) {
  return __later(__Elementwise<A, B>{a, b}, [f](const __Elementwise<A, B>& of) {
    const typename A::PlainObject left = of.a.eval(), right = of.b.eval();
    typedef __Plain<decltype(f(left.__at(0, 0), right.__at(0, 0))), A::RowsAtCompileTime, A::ColsAtCompileTime, A::__is_array> Result;
    return __tabulate<Result>([&](int i, int j) { return f(left.__at(i, j), right.__at(i, j)); });
  });
}

// The matrix without one row and one column.
template <class T, int N, int O> Matrix<T, N - 1, N - 1> __minor(const Matrix<T, N, N, O>& m, int row, int column) {
  return __tabulate<Matrix<T, N - 1, N - 1>>([&](int i, int j) { return m.__at(i + (i >= row), j + (j >= column)); });
}

template <class T, int N, int O> T __cofactor(const Matrix<T, N, N, O>& m, int i, int j) {
  if constexpr (N > 4) __kerngrad_large_inverse();
  if constexpr (N == 1 || N > 4) return 1;
  else return ((i + j) % 2 ? -1 : 1) * __minor(m, i, j).determinant();
}

// A row may be assigned to a column, and the reverse.
template <class To, class From> void __assign(const To& to, const From& from, bool isUnbuffered) {
  const __Reading how{true, true, isUnbuffered};
  if constexpr (From::RowsAtCompileTime == To::RowsAtCompileTime) from.__check(to, how);
  else from.__check(to.transpose(), how);
  to.__fill(from.eval());
}

template <class View> struct __NoAlias {
  View to;
  template <class O> View operator=(const O& other) const { return __assign(to, other.__held(), true), to; }
  template <class O> View operator+=(const O& other) const { return *this = to + other; }
  template <class O> View operator-=(const O& other) const { return *this = to - other; }
};

template <class View> struct __Filler {
  View to;
  int row, column, height;
  __Filler(View to) : to(to), row(0), column(0), height(0) {}
  void start(int rows) {
    if (column == View::ColsAtCompileTime) row += height, column = 0;
    height = rows;
  }
  __Filler& operator,(typename View::Scalar item) { return start(1), to.__at(row, column++) = item, *this; }
  template <class D, class = typename D::PlainObject> __Filler& operator,(const D& part) {
    start(ROWS);
    to.template block<ROWS, COLUMNS>(row, column) = part;
    return column += COLUMNS, *this;
  }
};

#define UNARY(name, formula) auto name() const { return __map(__held(), [](SCALAR a) -> SCALAR { return formula; }); }
#define BINARY(name, formula) BINARY_OF(SCALAR, name, formula)
#define BINARY_OF(Result, name, formula) \
  template <class O> auto name(const MatrixBase<O>& other) const { \
    return __zip(__held(), other.__held(), [](SCALAR a, SCALAR b) -> Result { return formula; }); \
  } \
  template <class N, class = std::enable_if_t<std::is_arithmetic_v<N>>> auto name(N number) const { \
    const SCALAR b = number; \
    return __map(__held(), [b](SCALAR a) -> Result { return formula; }); \
  }
#define REDUCTION(name, formula) \
  auto name() const { \
    const auto whole = derived().eval(); \
    SCALAR a = whole.__at(0, 0); \
    EACH(ROWS, COLUMNS) if (i + j > 0) { const SCALAR b = whole.__at(i, j); a = formula; } \
    return a; \
  }
#define UPDATE(op) template <class O> D& operator op##=(const O& other) const { return derived() = derived() op other; }
#define ELEMENT(head, place) \
  auto& head { return derived().__at place; } \
  typename D::CoeffReturnType head const { return derived().__at place; }
#define LINEAR(i) (ROWS == 1 || D::IsRowMajor ? (i) / COLUMNS : (i) % ROWS, ROWS == 1 || D::IsRowMajor ? (i) % COLUMNS : (i) / ROWS)
#define PART(R, C, row, column, ...) const { return derived().template __part<R, C, D::__is_array, __VA_ARGS__>(row, column); }

template <class D> struct MatrixBase {
  D& derived() const { return (D&)*this; }
  auto __held() const { return derived().__hold(); }
  static constexpr Index rows() { return ROWS; }
  static constexpr Index cols() { return COLUMNS; }
  static constexpr Index size() { return ROWS * COLUMNS; }

  ELEMENT(operator()(Index i, Index j), (i, j)) ELEMENT(operator()(Index i), LINEAR(i)) ELEMENT(operator[](Index i), LINEAR(i))
  ELEMENT(coeff(Index i, Index j), (i, j)) ELEMENT(coeff(Index i), LINEAR(i))
  ELEMENT(coeffRef(Index i, Index j), (i, j)) ELEMENT(coeffRef(Index i), LINEAR(i))
  ELEMENT(x(), LINEAR(0)) ELEMENT(y(), LINEAR(1)) ELEMENT(z(), LINEAR(2)) ELEMENT(w(), LINEAR(3)) ELEMENT(value(), (0, 0))

  template <int R, int C> auto block(Index i, Index j) PART(R, C, i, j, 1, 0, 0, 1)
  template <int R, int C> auto topLeftCorner() PART(R, C, 0, 0, 1, 0, 0, 1)
  template <int R, int C> auto topRightCorner() PART(R, C, 0, COLUMNS - C, 1, 0, 0, 1)
  template <int N> auto topRows() PART(N, COLUMNS, 0, 0, 1, 0, 0, 1)
  template <int N> auto leftCols() PART(ROWS, N, 0, 0, 1, 0, 0, 1)
  auto row(Index i) PART(1, COLUMNS, i, 0, 1, 0, 0, 1)
  auto col(Index j) PART(ROWS, 1, 0, j, 1, 0, 0, 1)
  auto transpose() PART(COLUMNS, ROWS, 0, 0, 0, 1, 1, 0)
  auto diagonal() PART((ROWS < COLUMNS ? ROWS : COLUMNS), 1, 0, 0, 1, 0, 1, 0)
  template <int N> auto segment(Index i) const { if constexpr (ROWS == 1) return block<1, N>(0, i); else return block<N, 1>(i, 0); }
  template <int N> auto head() const { return segment<N>(0); }
  template <int N> auto tail() const { return segment<N>(size() - N); }
  auto array() const { return derived().template __part<ROWS, COLUMNS, true, 1, 0, 0, 1>(0, 0); }
  auto matrix() const { return derived().template __part<ROWS, COLUMNS, false, 1, 0, 0, 1>(0, 0); }
  auto noalias() const { return __NoAlias<decltype(__held())>{__held()}; }

  template <class To> auto cast() const { return __map(__held(), [](SCALAR a) { return To(a); }); }
  template <class F> auto unaryExpr(F f) const { return __map(__held(), f); }
  UNARY(operator-, -a) UNARY(cwiseAbs, std::abs(a)) UNARY(cwiseAbs2, a * a) UNARY(cwiseSqrt, std::sqrt(a)) UNARY(cwiseInverse, 1 / a)
  UNARY(abs, std::abs(a)) UNARY(abs2, a * a) UNARY(square, a * a) UNARY(cube, a * a * a) UNARY(sqrt, std::sqrt(a))
  UNARY(rsqrt, 1 / std::sqrt(a)) UNARY(exp, std::exp(a)) UNARY(log, std::log(a)) UNARY(sin, std::sin(a)) UNARY(cos, std::cos(a))
  UNARY(tanh, std::tanh(a)) UNARY(floor, std::floor(a)) UNARY(ceil, std::ceil(a))
  BINARY(operator+, a + b) BINARY(operator-, a - b) BINARY(operator/, a / b) BINARY(cwiseProduct, a * b) BINARY(cwiseQuotient, a / b)
  BINARY(cwiseMin, std::min(a, b)) BINARY(cwiseMax, std::max(a, b)) BINARY(min, std::min(a, b)) BINARY(max, std::max(a, b))
  BINARY(pow, std::pow(a, b))
  BINARY_OF(bool, operator<, a < b) BINARY_OF(bool, operator<=, a <= b) BINARY_OF(bool, operator>, a > b) BINARY_OF(bool, operator>=, a >= b)
  UPDATE(+) UPDATE(-) UPDATE(*) UPDATE(/)

  template <class N, class = std::enable_if_t<std::is_arithmetic_v<N>>> auto operator*(N number) const { return cwiseProduct(number); }
  template <class O> auto operator*(const MatrixBase<O>& other) const {
    typedef __Multiplied<decltype(__held()), decltype(other.__held())> Operands;
    if constexpr (D::__is_array) return cwiseProduct(other);
    else return __product(Operands{__held(), other.__held()}, [](const Operands& of) {
      const auto left = of.a.eval();
      const auto right = of.b.eval();
      return __tabulate<Matrix<SCALAR, ROWS, O::ColsAtCompileTime>>([&](int i, int j) {
        SCALAR total = left.__at(i, 0) * right.__at(0, j);
#pragma unroll
        for (int k = 1; k < COLUMNS; k++) total += left.__at(i, k) * right.__at(k, j);
        return total;
      });
    });
  }

  REDUCTION(sum, a + b) REDUCTION(prod, a * b) REDUCTION(minCoeff, std::min(a, b)) REDUCTION(maxCoeff, std::max(a, b))
  REDUCTION(all, a && b) REDUCTION(any, a || b)
  auto mean() const { return sum() / SCALAR(size()); }
  auto trace() const { return diagonal().sum(); }
  template <class O> auto dot(const MatrixBase<O>& other) const { return cwiseProduct(other).sum(); }
  auto squaredNorm() const { return cwiseAbs2().sum(); }
  auto norm() const { return std::sqrt(squaredNorm()); }
  auto normalized() const {
    typename D::PlainObject result = derived();
    const SCALAR square = result.squaredNorm();
    if (square > 0) result /= std::sqrt(square);
    return result;
  }
  void normalize() const { derived() = normalized(); }
  void transposeInPlace() const { derived() = transpose().eval(); }
  template <class O> auto cross(const MatrixBase<O>& other) const {
    const typename D::PlainObject a = derived(), b = other.derived();
    return typename D::PlainObject(a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]);
  }
  auto determinant() const {
    const auto m = derived().eval();
    SCALAR total = m.__at(0, 0) * __cofactor(m, 0, 0);
#pragma unroll
    for (int j = 1; j < COLUMNS; j++) total += m.__at(0, j) * __cofactor(m, 0, j);
    return total;
  }
  auto inverse() const {
    typedef __Inverted<decltype(__held())> Operands;
    if constexpr (D::__is_array) return cwiseInverse();
    else return __later(Operands{__held()}, [](const Operands& of) {
      const auto m = of.a.eval();
      const SCALAR scale = 1 / m.determinant();
      return __tabulate<typename D::PlainObject>([&](int i, int j) { return __cofactor(m, j, i) * scale; });
    });
  }
  auto asDiagonal() const {
    typedef __Diagonal<decltype(__held())> Operands;
    return __later(Operands(__held()), [](const Operands& of) {
      const auto v = of.a.eval();
      return __tabulate<Matrix<SCALAR, ROWS * COLUMNS, ROWS * COLUMNS>>([&](int i, int j) { return i == j ? v[i] : SCALAR(0); });
    });
  }

  template <class N> static auto Constant(N number) { return __tabulate<typename D::PlainObject>([&](int, int) { return number; }); }
  static auto Zero() { return Constant(0); }
  static auto Ones() { return Constant(1); }
  static auto Identity() { return __tabulate<typename D::PlainObject>([](int i, int j) { return i == j; }); }
  static auto Unit(Index axis) { return __tabulate<typename D::PlainObject>([&](int i, int j) { return i + j == axis; }); }
  static auto UnitX() { return Unit(0); }
  static auto UnitY() { return Unit(1); }
  static auto UnitZ() { return Unit(2); }
  template <class N> D& setConstant(N number) const { return derived() = Constant(number); }
  template <class N> void fill(N number) const { setConstant(number); }
  D& setZero() const { return setConstant(0); }
  D& setOnes() const { return setConstant(1); }
  D& setIdentity() const { return derived() = Identity(); }
  template <class First> auto operator<<(const First& first) const {
    __Filler<decltype(__held())> filler(__held());
    filler, first;
    return filler;
  }
};

#define NUMBER_FIRST(op) \
  template <class N, class D, class = std::enable_if_t<std::is_arithmetic_v<N>>> auto operator op(N number, const MatrixBase<D>& m) { \
    const SCALAR a = number; \
    return __map(m.__held(), [a](SCALAR b) -> SCALAR { return a op b; }); \
  }
NUMBER_FIRST(+) NUMBER_FIRST(-) NUMBER_FIRST(*) NUMBER_FIRST(/)

#define TRAITS(T, R, C, IsArray) \
  typedef T Scalar; \
  typedef __Plain<T, R, C, IsArray> PlainObject; \
  static constexpr int RowsAtCompileTime = R, ColsAtCompileTime = C, SizeAtCompileTime = R * C; \
  static constexpr bool __is_array = IsArray;

#define PART_SHAPE int Rows, int Columns, bool A, int a, int b, int c, int d
#define ASSIGNMENT(Self) template <class O> Self& operator=(const MatrixBase<O>& other) { return __assign(__hold(), other.__held(), false), *this; }

template <class T, int R, int C, bool IsArray, int Down, int Across> struct __View : MatrixBase<__View<T, R, C, IsArray, Down, Across>> {
  TRAITS(T, R, C, IsArray)
  typedef const T& CoeffReturnType;
  static constexpr bool IsRowMajor = false;
  T* first;
  static constexpr int __down = Down, __across = Across;
  explicit __View(const T* first) : first((T*)first) {}
  T& __at(int i, int j) const { return first[i * Down + j * Across]; }
  __View __hold() const { return *this; }
  PlainObject eval() const { return __tabulate<PlainObject>([&](int i, int j) { return __at(i, j); }); }
  // Its element (i, j) is this one's (row + a i + b j, column + c i + d j).
  template <PART_SHAPE> auto __part(int row, int column) const {
    return __View<T, Rows, Columns, A, a * Down + c * Across, b * Down + d * Across>(&__at(row, column));
  }
  template <class O> void __fill(const O& from) const { EACH(R, C) __at(i, j) = O::RowsAtCompileTime == R ? from.__at(i, j) : from.__at(j, i); }
  template <class To> void __check(const To& to, __Reading how) const {
    if constexpr (std::is_same_v<T, typename To::Scalar>)
      __kerngrad_read_late(first, R, C, Down, Across, to.first, To::RowsAtCompileTime, To::ColsAtCompileTime, To::__down, To::__across, how.inStep);
  }
  ASSIGNMENT(__View)
  __View& operator=(const __View& other) { return __assign(*this, other, false), *this; }
};

template <class Plain, class Compute, class Operands> struct __Lazy : MatrixBase<__Lazy<Plain, Compute, Operands>> {
  TRAITS(typename Plain::Scalar, Plain::RowsAtCompileTime, Plain::ColsAtCompileTime, Plain::__is_array)
  typedef Scalar CoeffReturnType;
  static constexpr bool IsRowMajor = false;
  Operands operands;
  Compute compute;
  __Lazy(Operands operands, Compute compute) : operands(operands), compute(compute) {}
  template <class To> void __check(const To& to, __Reading how) const { operands.__check(to, how); }
  __Lazy __hold() const { return *this; }
  PlainObject eval() const { return compute(operands); }
  Scalar __at(int i, int j) const { return eval().__at(i, j); }
  template <PART_SHAPE> auto __part(int row, int column) const {
    const bool keepsPlaces = row == 0 && column == 0 && a == 1 && b == 0 && c == 0 && d == 1;
    return __later(__Moved<__Lazy>{*this, keepsPlaces, a == 1 && c == 1}, [row, column](const __Moved<__Lazy>& of) {
      return of.a.eval().template __part<Rows, Columns, A, a, b, c, d>(row, column).eval();
    });
  }
};

#define PLAIN(Name, IsArray) \
  template <class T, int R, int C, int Options, int MaxRows, int MaxColumns> \
  struct alignas(R * C * sizeof(T) % 16 == 0 && !(Options & DontAlign) ? 16 : alignof(T)) Name : MatrixBase<Name<T, R, C, Options>> { \
    TRAITS(T, R, C, IsArray) \
    typedef const T& CoeffReturnType; \
    static constexpr bool IsRowMajor = Options & RowMajor; \
    Name() {} \
    template <class X, class Y> Name(const X& x, const Y& y) : m_storage{T(x), T(y)} {} \
    Name(const T& x, const T& y, const T& z) : m_storage{x, y, z} {} \
    Name(const T& x, const T& y, const T& z, const T& w) : m_storage{x, y, z, w} {} \
    explicit Name(const T* items) { _Pragma("unroll") for (int i = 0; i < R * C; i++) m_storage[i] = items[i]; } \
    template <class O> Name(const MatrixBase<O>& other) { __hold().__fill(other.derived().eval()); } \
    T* data() const { return (T*)m_storage; } \
    T& __at(int i, int j) const { return data()[IsRowMajor ? i * C + j : j * R + i]; } \
    typedef __View<T, R, C, IsArray, (IsRowMajor ? C : 1), (IsRowMajor ? 1 : R)> __Whole; \
    __Whole __hold() const { return __Whole(data()); } \
    PlainObject eval() const { return __hold().eval(); } \
    template <PART_SHAPE> auto __part(int row, int column) const { \
      return __hold().template __part<Rows, Columns, A, a, b, c, d>(row, column); \
    } \
    ASSIGNMENT(Name) \
   private: \
    T m_storage[R * C]; \
  };
PLAIN(Matrix, false)
PLAIN(Array, true)

template <class Plain, int Alignment = 0> struct Map : Plain::__Whole {
  typedef typename Plain::__Whole View;
  explicit Map(const typename Plain::Scalar* data) : View(data) {}
  template <class O> View& operator=(const MatrixBase<O>& other) { return this->derived() = other; }
  View& operator=(const Map& other) { return this->derived() = other.derived(); }
};

// Its rotations take it to have length 1, as Eigen's do.
template <class T, int Options = 0> struct Quaternion {
  typedef T Scalar;
  typedef Matrix<T, 3, 1> Vector3;
  Quaternion() {}
  Quaternion(const T& w, const T& x, const T& y, const T& z) : m_coeffs(x, y, z, w) {}
  explicit Quaternion(const T* items) : m_coeffs(items) {}
  static Quaternion Identity() { return {1, 0, 0, 0}; }
  Matrix<T, 4, 1, Options>& coeffs() const { return *(Matrix<T, 4, 1, Options>*)&m_coeffs; }
  T& x() const { return coeffs().x(); }
  T& y() const { return coeffs().y(); }
  T& z() const { return coeffs().z(); }
  T& w() const { return coeffs().w(); }
  auto vec() const { return coeffs().template head<3>(); }
  T norm() const { return m_coeffs.norm(); }
  T squaredNorm() const { return m_coeffs.squaredNorm(); }
  T dot(const Quaternion& other) const { return m_coeffs.dot(other.m_coeffs); }
  void normalize() { m_coeffs.normalize(); }
  Quaternion normalized() const { Quaternion unit = *this; unit.normalize(); return unit; }
  Quaternion conjugate() const { return {w(), -x(), -y(), -z()}; }
  Quaternion inverse() const {
    const T square = squaredNorm();
    return square > 0 ? Quaternion(w() / square, -x() / square, -y() / square, -z() / square) : Quaternion(0, 0, 0, 0);
  }
  Quaternion operator*(const Quaternion& other) const {
    const Vector3 v = w() * other.vec() + other.w() * vec() + vec().cross(other.vec());
    return {w() * other.w() - vec().dot(other.vec()), v.x(), v.y(), v.z()};
  }
  Quaternion& operator*=(const Quaternion& other) { return *this = *this * other; }
  template <class D> Vector3 operator*(const MatrixBase<D>& point) const {
    const Vector3 v = point, twice = 2 * vec().cross(v);
    return v + w() * twice + vec().cross(twice);
  }
  Matrix<T, 3, 3> toRotationMatrix() const {
    const T a = x(), b = y(), c = z(), s = w();
    Matrix<T, 3, 3> m;
    m << 1 - 2 * (b * b + c * c), 2 * (a * b - s * c), 2 * (a * c + s * b),
         2 * (a * b + s * c), 1 - 2 * (a * a + c * c), 2 * (b * c - s * a),
         2 * (a * c - s * b), 2 * (b * c + s * a), 1 - 2 * (a * a + b * b);
    return m;
  }
 private:
  Matrix<T, 4, 1, Options> m_coeffs;
};
typedef Quaternion<float> Quaternionf;
typedef Quaternion<double> Quaterniond;

template <class T, int N> using Vector = Matrix<T, N, 1>;
#define SIZED(N, letter, T) \
  typedef Matrix<T, N, N> Matrix##N##letter; \
  typedef Matrix<T, N, 1> Vector##N##letter; \
  typedef Matrix<T, 1, N> RowVector##N##letter; \
  typedef Array<T, N, 1> Array##N##letter;
#define TYPED(letter, T) \
  SIZED(2, letter, T) SIZED(3, letter, T) SIZED(4, letter, T) \
  typedef Matrix<T, Dynamic, Dynamic> MatrixX##letter; \
  typedef Matrix<T, Dynamic, 1> VectorX##letter;
TYPED(f, float) TYPED(d, double) TYPED(i, int)
}
