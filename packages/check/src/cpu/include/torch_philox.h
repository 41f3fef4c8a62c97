#pragma once
#include <ATen/ATen.h>
#include <tuple>
namespace at {
struct PhiloxCudaState {
  union Payload { uint64_t val; int64_t* ptr; } seed_, offset_;
  uint64_t offset_intragraph_;
  bool captured_;
};
namespace cuda::philox {
__device__ inline std::tuple<uint64_t, uint64_t> unpack(PhiloxCudaState state) {
  auto word = [&](PhiloxCudaState::Payload payload) { return state.captured_ ? uint64_t(*payload.ptr) : payload.val; };
  return std::make_tuple(word(state.seed_), word(state.offset_) + (state.captured_ ? state.offset_intragraph_ : 0));
}
}
}
