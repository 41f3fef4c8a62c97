// Room for floats that are moved together. Its words are as wide as its alignment lets them be, so that they can carry any.
namespace std {
template <size_t Bytes, size_t Alignment = 16> struct aligned_storage {
  static constexpr size_t Width = Alignment < 8 ? Alignment : 8;
  typedef make_unsigned_t<char[Width]> Word;
  struct alignas(Alignment) type { private: Word words[(Bytes + Width - 1) / Width]; };
};
template <size_t Bytes, size_t Alignment = 16> using aligned_storage_t = typename aligned_storage<Bytes, Alignment>::type;
}
