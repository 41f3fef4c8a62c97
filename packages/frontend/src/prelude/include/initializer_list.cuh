namespace std {
template <class T> struct initializer_list {
  const T* items;
  int count;
  const T* begin() const { return items; }
  const T* end() const { return items + count; }
  size_t size() const { return count; }
};
template <class List> auto min(const List& all) {
  auto best = all.items[0];
  for (int i = 1; i < all.count; i++) best = min(best, all.items[i]);
  return best;
}
template <class List> auto max(const List& all) {
  auto best = all.items[0];
  for (int i = 1; i < all.count; i++) best = max(best, all.items[i]);
  return best;
}
}
