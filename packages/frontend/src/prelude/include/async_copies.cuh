// A copy may land at any time before it is waited for, so each is made at once.
template <class To, class From> void __copy_words(To* to, const From* from, size_t bytes) {
  if (bytes == 16) *(uint4*)to = *(const uint4*)from;
  else if (bytes == 8) *(uint2*)to = *(const uint2*)from;
  else *(unsigned*)to = *(const unsigned*)from;
}
template <class To, class From> void __pipeline_memcpy_async(To* to, const From* from, size_t bytes) { __copy_words(to, from, bytes); }
template <class To, class From> void __pipeline_memcpy_async(To* to, const From* from, size_t bytes, size_t zeros) {
  if (zeros != 0 && zeros != bytes) __trap();
  const uint4 nothing = {};
  if (zeros == 0) __copy_words(to, from, bytes);
  else __copy_words(to, &nothing, bytes);
}
void __pipeline_commit() {}
void __pipeline_wait_prior(size_t) {}
