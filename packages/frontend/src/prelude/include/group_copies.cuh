// A copy may land at any time before it is waited for, so each is made at once.
template <class T> void __copy_elements(T* to, const T* from, size_t bytes, int first, int step) {
  if (bytes % sizeof(T) != 0) __trap();
  for (int i = first; i < int(bytes / sizeof(T)); i += step) to[i] = from[i];
}

namespace cooperative_groups {
template <class Group, class T> void memcpy_async(const Group& group, T* to, const T* from, size_t bytes) {
  __copy_elements(to, from, bytes, group.thread_rank(), group.size());
}
template <class Group> void wait(const Group& group) { group.sync(); }
template <unsigned Prior, class Group> void wait_prior(const Group& group) { group.sync(); }
}
