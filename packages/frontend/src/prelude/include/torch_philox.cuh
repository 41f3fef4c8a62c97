// While a CUDA graph is captured, the seed and the offset are addresses of what an earlier node has written.
namespace at {
struct PhiloxCudaState {
  struct Payload { uint64_t val; };
  Payload seed_, offset_;
  uint64_t offset_intragraph_;
  bool captured_;
};
namespace cuda {
namespace philox {
::std::tuple<uint64_t, uint64_t> unpack(PhiloxCudaState state) {
  if (!state.captured_) return {state.seed_.val, state.offset_.val};
  return {__kerngrad_word_at(state.seed_.val), __kerngrad_word_at(state.offset_.val) + state.offset_intragraph_};
}
}
}
}
