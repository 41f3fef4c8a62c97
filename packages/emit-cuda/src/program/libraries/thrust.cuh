#pragma once

namespace host {
// The address of what an iterator is at, on either side.
template <class Iterator> auto raw(Iterator at) { return thrust::raw_pointer_cast(&*at); }

template <class T> using Element = std::remove_const_t<Passive<std::remove_const_t<T>>>;

template <class From, class To> void copy_range(From* first, From* last, To* to) {
  static_assert(std::is_same_v<Element<From>, Element<To>>, "kerngrad takes thrust::copy only between arrays of one type");
  copy(to, first, size_t(last - first) * sizeof(To));
}
}  // namespace host
