// Threads on different paths that meet at a barrier, a shuffle or a vote.
// defaults { args: { n: 64, threads: 64 } }
#define ALL 0xffffffffu

__device__ double warp_sum(double v) {
  for (int step = 16; step > 0; step /= 2) v += __shfl_xor_sync(ALL, v, step);
  return v;
}

__global__ void idle_lanes_offer_zero(const double* x, double* y) {
  int t = threadIdx.x;
  if (t % 32 < 21) y[t] = sin(warp_sum(x[t] * x[t]));
  else warp_sum(0);
}

__global__ void idle_lanes_in_a_conditional(const double* x, double* y) {
  int t = threadIdx.x;
  y[t] = sin(t % 3 ? warp_sum(x[t] * x[t]) : warp_sum(1));
}

__global__ void one_arm_gives_and_the_other_takes(const double* x, double* y) {
  int t = threadIdx.x;
  if (t & 1) __shfl_xor_sync(ALL, exp(x[t]), 1);
  else y[t] = x[t] * __shfl_xor_sync(ALL, 0.0, 1);
}

__global__ void amounts_differ_by_arm(const double* x, double* y) {
  int t = threadIdx.x;
  if (t % 3 == 0) y[t] = sin(__shfl_down_sync(ALL, x[t], 1));
  else if (t % 3 == 1) y[t] = x[t] * __shfl_down_sync(ALL, cos(x[t]), 2);
  else y[t] = exp(__shfl_down_sync(ALL, 2 * x[t], 5));
}

__global__ void ballot_in_both_arms(const double* x, double* y) {
  int t = threadIdx.x;
  if (t & 2) y[t] = x[t] * __popc(__ballot_sync(ALL, t % 5 == 0));
  else y[t] = sin(x[t]) * __popc(__ballot_sync(ALL, t % 3 == 0));
}

// case { each: { reader: [0, 1] } }
__global__ void lanes_hand_over(int reader, const double* x, double* y) {
  __shared__ double s[64];
  int t = threadIdx.x;
  if ((t & 1) == reader) {
    __syncwarp();
    y[t] = x[t] * s[t ^ 1];
  } else {
    s[t] = sin(x[t]);
    __syncwarp();
  }
}

// Neither half of a warp names the other.
__global__ void halves_keep_apart(const double* x, double* y) {
  int t = threadIdx.x;
  if (t % 32 < 16) y[t] = x[t] * __shfl_xor_sync(0xffffu, sin(x[t]), 1);
  else y[t] = exp(__shfl_xor_sync(0xffff0000u, x[t], 2));
}

__global__ void some_finish_among_themselves(const double* x, double* y) {
  int t = threadIdx.x;
  unsigned leaving = __ballot_sync(ALL, t % 32 >= 24);
  if (t % 32 >= 24) {
    y[t] = x[t] * __shfl_xor_sync(leaving, x[t], 1);
    return;
  }
  y[t] = sin(x[t] * __shfl_xor_sync(ALL, x[t], 2));
}

// The lanes that skip the first shuffle skip the second too.
// case { args: { live: 42 } }
__global__ void same_lanes_twice(int live, const double* x, double* y) {
  int t = threadIdx.x;
  double v = x[t];
  if (t < live) v *= __shfl_xor_sync(ALL, v, 1);
  y[t] = v;
  if (t < live) y[t] = v * __shfl_xor_sync(ALL, sin(v), 1);
}

// case { name: 'whole warps', args: { first: 32, trips: 2 } }
// case { name: 'a split warp', args: { first: 7, trips: 2 }, fails: 'threads on different paths meet at arms.cu:\\d+' }
__global__ void loops_in_both_arms(int first, int trips, const double* x, double* y) {
  int t = threadIdx.x;
  double v = x[t];
  if (t < first)
    for (int k = 0; k < trips; k++) v = sin(v + __shfl_xor_sync(ALL, v, 1));
  else
    for (int k = 0; k < trips; k++) v *= cos(__shfl_xor_sync(ALL, v, 1));
  y[t] = v;
}

// case { fails: 'threads on different paths meet' }
__global__ void one_branch_after_another(const double* x, double* y) {
  int t = threadIdx.x;
  if (t & 1) __shfl_xor_sync(ALL, exp(x[t]), 1);
  y[t] = x[t];
  if (t % 2 == 0) y[t] *= __shfl_xor_sync(ALL, 0.0, 1);
}

// case { name: 'whole warps', args: { group: 32 } }
// case { name: 'a split warp', args: { group: 1 }, fails: 'threads on different paths meet' }
__global__ void on_different_trips(int group, const double* x, double* y) {
  int t = threadIdx.x;
  double v = x[t];
  for (int k = 0; k < 20; k++)
    if ((k + t / group) % 2) v = sin(v + 0.5 * __shfl_xor_sync(ALL, v, 1));
  y[t] = v;
}

// case { name: 'whole warps', args: { group: 32 } }
// case { name: 'a split warp', args: { group: 1 }, fails: 'threads on different paths meet' }
__global__ void one_loop_after_another(int group, const double* x, double* y) {
  int t = threadIdx.x, k = 0;
  double v = x[t];
  for (; k < 1 + t / group % 2; k++) v = sin(v + __shfl_xor_sync(ALL, v, 1));
  for (; k < 3; k++) v *= cos(__shfl_xor_sync(ALL, v, 1));
  y[t] = v;
}

// case { name: 'not taken', args: { wanted: 0 } }
// case { name: 'taken', args: { wanted: 2 }, fails: 'threads on different paths meet' }
__global__ void under_a_second_condition(int wanted, const double* x, double* y) {
  int t = threadIdx.x;
  double v = x[t];
  if (t & 1) {
    y[t] = v = sin(v);
    if (t % 2 < wanted) v *= __shfl_xor_sync(ALL, v, 1);
  }
  y[t] = v;
  if (t % 2 == 0 || !wanted) y[t] *= __shfl_xor_sync(ALL, v, 1);
}

// The even lanes' barrier is the one that the odd lanes wait at.
// case { fails: 'threads on different paths meet' }
__global__ void barrier_after_the_branch(const double* x, double* y) {
  __shared__ double s[64];
  int t = threadIdx.x;
  if (t & 1) {
    __syncwarp();
    y[t] = x[t] * s[t ^ 1];
  }
  s[t] = sin(x[t]);
  __syncwarp();
}

// The lanes that skip the branch do nothing before they reach a barrier, so it does not matter which.
__global__ void spare_barrier(const double* x, double* y) {
  __shared__ double s[64];
  int t = threadIdx.x;
  if (t % 32 < 16) {
    s[t] = sin(x[t]);
    __syncwarp();
    y[t] = x[t] * s[t ^ 1];
  }
  __syncwarp();
}
