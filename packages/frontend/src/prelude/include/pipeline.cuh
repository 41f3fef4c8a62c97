namespace cuda {
template <size_t Alignment> struct aligned_size_t {
  size_t value;
  explicit aligned_size_t(size_t value) : value(value) {}
  operator size_t() const { return value; }
};
template <cuda::thread_scope Scope> struct pipeline {
  pipeline() { if constexpr (Scope != thread_scope_thread) __kerngrad_shared_pipeline(); }
  void producer_acquire() {}
  void producer_commit() {}
  void consumer_wait() {}
  void consumer_release() {}
};
template <thread_scope Scope, unsigned char Stages> struct pipeline_shared_state {};
pipeline<thread_scope_thread> make_pipeline() { return {}; }
template <class First, class... Rest> pipeline<thread_scope_block> make_pipeline(const First&, Rest...) { return {}; }
template <unsigned char Prior> void pipeline_consumer_wait_prior(pipeline<thread_scope_thread>&) {}
template <class T> void memcpy_async(T* to, const T* from, size_t bytes, pipeline<thread_scope_thread>&) {
  __copy_elements(to, from, bytes, 0, 1);
}
template <class Group, class T> void memcpy_async(const Group& group, T* to, const T* from, size_t bytes, pipeline<thread_scope_thread>&) {
  __copy_elements(to, from, bytes, group.thread_rank(), group.size());
}
}
