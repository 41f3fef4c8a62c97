// Inline PTX, and asynchronous copies.
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cuda/barrier>
#include <cuda/pipeline>
#include <cuda_fp16.h>
#include <cuda_pipeline.h>

// defaults { grid: 1, block: 32, args: { x: '[32] 0.5..2', y: '[32]' } }

#define UNARY(name, instruction)                          \
  __device__ float name(float a) {                        \
    float r;                                              \
    asm(instruction " %0, %1;" : "=f"(r) : "f"(a));       \
    return r;                                             \
  }
UNARY(power, "ex2.approx.ftz.f32")
UNARY(logarithm, "lg2.approx.f32")
UNARY(reciprocal, "rcp.approx.ftz.f32")
UNARY(root, "sqrt.approx.f32")
UNARY(inverse_root, "rsqrt.approx.ftz.f32")
UNARY(sine, "sin.approx.f32")

// case { tolerance: 1e-4 }
__global__ void approximations(const float* x, float* y) {
  const float v = x[threadIdx.x];
  y[threadIdx.x] = power(v) * logarithm(v) + reciprocal(v) * sine(v) + root(v) - 3 * inverse_root(v);
}

// case { block: 4, args: { x: '-2,0.25,1,3', y: '[4]' }, gradient: { x: '-0.5,0.5,2,0' } }
__global__ void temporaries(const float* x, float* y) {
  asm volatile(
      "{\n\t"
      ".reg .f32 t<2>;\n\t"
      ".reg .pred negative;  // a leak below zero\n\t"
      "mul.rn.f32 t0, %1, %1;\n\t"
      "min.f32 t0, t0, 0f40800000;\n\t"
      "fma.rn.f32 t1, %1, -0.5, %1;\n\t"
      "setp.lt.f32 negative, %1, 0.0;\n\t"
      "@negative neg.f32 t1, t1;\n\t"
      "selp.f32 %0, t1, t0, negative;\n\t"
      "}"
      : "=f"(y[threadIdx.x])
      : "f"(x[threadIdx.x]));
}

// case { block: 4, args: { x: '[8] i+1', y: '[8]' }, seeds: { y: '1,10' }, gradient: { x: 'i%2 ? 2*(i+1) : 20*(i+1)' } }
__global__ void pairs(const float* x, float* y) {
  unsigned pair;
  asm("cvt.rn.f16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(x[2 * threadIdx.x]), "f"(x[2 * threadIdx.x + 1]));
  asm("mul.f16x2 %0, %0, %0;" : "+r"(pair));
  asm("{ .reg .b16 low, high; mov.b32 {low, high}, %2; cvt.f32.f16 %0, low; cvt.f32.f16 %1, high; }"
      : "=f"(y[2 * threadIdx.x]), "=f"(y[2 * threadIdx.x + 1])
      : "r"(pair));
}

// case { block: 4, args: { n: 3, x: '[12] i', y: '[16]', total: '[1]' }, gradient: { x: '2*i + (i%4 == 0)' } }
__global__ void hinted(int n, const float* x, float* y, float* total) {
  uint4 words = {};
  asm volatile("{ .reg .pred p; setp.ne.b32 p, %5, 0; @p ld.global.nc.L2::128B.v4.u32 {%0, %1, %2, %3}, [%4]; }"
               : "+r"(words.x), "+r"(words.y), "+r"(words.z), "+r"(words.w)
               : "l"(x + 4 * threadIdx.x), "r"(int(threadIdx.x < n)));
  const float* v = reinterpret_cast<float*>(&words);
  for (int k = 0; k < 4; k += 2)
    asm volatile("st.global.cs.v2.f32 [%0], {%1, %2};" ::"l"(y + 4 * threadIdx.x + k), "f"(v[k] * v[k]), "f"(v[k + 1] * v[k + 1]) : "memory");
  asm volatile("red.global.add.f32 [%0+%2], %1;" ::"l"(total - 1), "f"(v[0]), "n"(sizeof(float)));
}

// case { block: 2, args: { x: '3, -2', y: '[2]' }, gradient: { x: '-1, -1' } }
__global__ void with_a_policy(const float* x, float* y) {
  unsigned long long policy;
  float size;
  asm volatile("createpolicy.fractional.L2::evict_last.b64 %0, 1.0;" : "=l"(policy));
  asm volatile("ld.global.L2::cache_hint.f32 %0, [%1], %2;" : "=f"(size) : "l"(x + threadIdx.x), "l"(policy));
  asm("copysign.f32 %0, %1, %2;" : "=f"(y[threadIdx.x]) : "f"(x[1 - threadIdx.x]), "f"(size));
}

// case { gradient: { x: '32-i' } }
__global__ void scan(const float* x, float* y) {
  int lane;
  asm("mov.u32 %0, %%laneid;" : "=r"(lane));
  float sum = x[lane];
  for (int offset = 1; offset < 32; offset *= 2)
    asm volatile("{ .reg .f32 r; .reg .pred p; shfl.sync.up.b32 r|p, %0, %1, 0, 0xffffffff; @p add.f32 %0, r, %0; }" : "+f"(sum) : "r"(offset));
  y[lane] = sum;
}

__device__ unsigned blend(unsigned a, unsigned b, unsigned mask) {
  unsigned r;
  asm("lop3.b32 %0, %1, %2, %3, %4;" : "=r"(r) : "r"(a), "r"(b), "r"(mask), "n"(0xe4));
  return r;
}

// case { gradient: { x: 'i%8 + 16' } }
__global__ void passive_instruction(const float* x, float* y) { y[threadIdx.x] = x[threadIdx.x] * blend(threadIdx.x, 16, 7); }

// case { refused: 'passes through .*lop3' }
__global__ void active_instruction(const float* x, float* y) { *y = __uint_as_float(blend(__float_as_uint(*x), 0, 0xff00ff00)); }

// case { refused: "'bar.arrive' is not supported" }
__global__ void unknown_instruction(const float* x, float* y) {
  asm volatile("bar.arrive 1, 64;");
  *y = *x;
}

// case { args: { x: '[256] i/64', y: '[32]' }, gradient: { x: 'i < 224 ? i/32 : 0' } }
__global__ void pipelined(const float* x, float* y) {
  __shared__ float4 tile[2][32];
  for (int stage = 0; stage < 2; stage++) {
    __pipeline_memcpy_async(&tile[stage][threadIdx.x], x + 128 * stage + 4 * threadIdx.x, 16, stage == 1 && threadIdx.x >= 24 ? 16 : 0);
    __pipeline_commit();
  }
  __pipeline_wait_prior(0);
  __syncthreads();
  float sum = 0;
  for (int k = threadIdx.x; k < 256; k += 32) sum += (&tile[0][0].x)[k] * (&tile[0][0].x)[k];
  y[threadIdx.x] = sum;
}

// case { args: { x: '[64]' } }
__global__ void copied_by_groups(const double* x, double* y) {
  namespace cg = cooperative_groups;
  __shared__ double first[32], second[32];
  cg::thread_block block = cg::this_thread_block();
  cuda::pipeline<cuda::thread_scope_thread> pipe = cuda::make_pipeline();
  cg::memcpy_async(block, first, x, sizeof first);
  cg::wait(block);
  pipe.producer_acquire();
  cuda::memcpy_async(second + threadIdx.x, x + 32 + threadIdx.x, cuda::aligned_size_t<8>(8), pipe);
  pipe.producer_commit();
  pipe.consumer_wait();
  block.sync();
  y[threadIdx.x] = first[31 - threadIdx.x] * second[threadIdx.x ^ 1];
  pipe.consumer_release();
}

// case { args: { x: '[160]' } }
__global__ void shared_stages(const double* x, double* y) {
  __shared__ double stages[2][32], scales[32];
  __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, 2> state;
  __shared__ cuda::barrier<cuda::thread_scope_block> landed;
  auto block = cooperative_groups::this_thread_block();
  if (block.thread_rank() == 0) init(&landed, block.size());
  auto pipe = cuda::make_pipeline(block, &state);
  cuda::memcpy_async(block, scales, x + 128, sizeof scales, landed);
  double sum = 0;
  for (int fetched = 0, used = 0; used < 4; used++) {
    for (; fetched < 4 && fetched < used + 2; fetched++) {
      pipe.producer_acquire();
      cuda::memcpy_async(block, stages[fetched % 2], x + 32 * fetched, sizeof scales, pipe);
      pipe.producer_commit();
    }
    pipe.consumer_wait();
    sum += sin(stages[used % 2][31 - threadIdx.x]);
    pipe.consumer_release();
  }
  landed.arrive_and_wait();
  y[threadIdx.x] = sum * scales[threadIdx.x ^ 1];
}

__device__ unsigned shared_address(const void* pointer) { return static_cast<unsigned>(__cvta_generic_to_shared(pointer)); }

// c = a b, for a of 16 x k and b of k x 8, both by rows. The chunks of a are swizzled in shared memory.
// case { args: { k: 32, a: '[512] i%7 - 3', b: '[256] i%5 - 2', c: '[128]' }, seeds: { c: 'i == 21' },
//   gradient: { a: 'floor(i/32) == 2 ? (i%32*8+5)%5 - 2 : 0', b: 'i%8 == 5 ? (64+floor(i/8))%7 - 3 : 0' } }
// case { name: 'pullback', modes: ['pullback'], args: { k: 16, a: '[256] i%7 - 3', b: '[128] i%5 - 2', c: '[128]' }, seeds: { c: 'i == 98' },
//   gradient: { a: 'floor(i/16) == 12 ? (i%16*8+2)%5 - 2 : 0', b: 'i%8 == 2 ? (192+floor(i/8))%7 - 3 : 0' } }
__global__ void tensor_cores(int k, const __half* a, const __half* b, float* c) {
  __shared__ __align__(128) __half left[16 * 16], right[16 * 8];
  const int lane = threadIdx.x;
  float sum[4] = {};
  for (int start = 0; start < k; start += 16) {
    const int row = lane / 2, chunk = lane % 2;
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(shared_address(left + 16 * row + 8 * (chunk ^ row % 2))),
                 "l"(a + row * k + start + 8 * chunk), "r"(start + 8 * chunk < k ? 16 : 0));
    if (lane < 16) asm volatile("cp.async.ca.shared.global [%0], [%1], %2;" ::"r"(shared_address(right) + 16 * lane), "l"(b + 8 * (start + lane)), "n"(16));
    asm volatile("cp.async.commit_group;\n" ::);
    asm volatile("cp.async.wait_group %0;\n" ::"n"(0));
    __syncthreads();
    unsigned p[4], q[2];
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(p[0]), "=r"(p[1]), "=r"(p[2]), "=r"(p[3])
                 : "r"(shared_address(left + 16 * (lane % 16) + 8 * (lane / 16 ^ lane % 2))));
    asm volatile("ldmatrix.sync.aligned.m8n8.x2.trans.shared.b16 {%0, %1}, [%2];" : "=r"(q[0]), "=r"(q[1]) : "r"(shared_address(right + 8 * (lane % 16))));
    asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                 : "+f"(sum[0]), "+f"(sum[1]), "+f"(sum[2]), "+f"(sum[3])
                 : "r"(p[0]), "r"(p[1]), "r"(p[2]), "r"(p[3]), "r"(q[0]), "r"(q[1]));
    __syncthreads();
  }
  for (int i = 0; i < 4; i++) c[8 * (lane / 4 + 8 * (i / 2)) + 2 * (lane % 4) + i % 2] = sum[i];
}

// case { args: { a: '[32]', b: '[32]', c: '[64]' } }
__global__ void product_of_doubles(const double* a, const double* b, double* c) {
  asm("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%0, %1};"
      : "+d"(c[2 * threadIdx.x]), "+d"(c[2 * threadIdx.x + 1])
      : "d"(a[threadIdx.x]), "d"(b[threadIdx.x]));
}

// case { args: { a: '[128] i%7 - 3', b: '[64] i%5 - 2', c: '[128]' }, seeds: { c: 'i == 21' },
//   gradient: { a: 'floor(i/8) == 2 ? (i%8*8+5)%5 - 2 : 0', b: 'i%8 == 5 ? (16+floor(i/8))%7 - 3 : 0' } }
__global__ void product_of_floats(const float* a, const float* b, float* c) {
  const int row = threadIdx.x / 4, column = threadIdx.x % 4;
  unsigned p[4], q[2];
  for (int i = 0; i < 4; i++) asm("cvt.rna.tf32.f32 %0, %1;" : "=r"(p[i]) : "f"(a[8 * (row + 8 * (i % 2)) + column + 4 * (i / 2)]));
  for (int i = 0; i < 2; i++) q[i] = __float_as_uint(b[8 * (column + 4 * i) + row]);
  float* d = c + 8 * row + 2 * column;
  asm("mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%10, %10, %10, %10};"
      : "=f"(d[0]), "=f"(d[1]), "=f"(d[64]), "=f"(d[65])
      : "r"(p[0]), "r"(p[1]), "r"(p[2]), "r"(p[3]), "r"(q[0]), "r"(q[1]), "f"(0.0f));
}

// case { refused: "the register 't' is declared twice" }
__global__ void nested_scopes(const float* x, float* y) {
  asm("{.reg .f32 t; mul.f32 t, %1, %1; {.reg .f32 t; add.f32 t, %1, %1;} mov.f32 %0, t;}" : "=f"(*y) : "f"(*x));
}

// A constant that is written as bits rounds as any other does.
// case { args: { x: '[32] 0.6+i/50' }, gradient: { x: 2 } }
__global__ void magic_constants(const float* x, float* y) {
  const float v = x[threadIdx.x], magic = __int_as_float(0x4B400000);
  float whole;
  asm("add.rn.f32 %0, %1, 0f4B400000; sub.rn.f32 %0, %0, 0f4B400000;" : "=f"(whole) : "f"(v));
  y[threadIdx.x] = (v - whole) + (v - ((v + magic) - magic));
}

// case { refused: 'scaled and converted to an integer' }
__global__ void fixed_point(const float* x, float* y) {
  int steps;
  asm("{ .reg .f32 t; mul.rn.f32 t, %1, 0f4B000000; cvt.rni.s32.f32 %0, t; }" : "=r"(steps) : "f"(*x));
  *y = *x + steps / 8388608.f;
}
