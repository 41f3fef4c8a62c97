// Floats that travel as bits: copied, reused, parked, shuffled, or changed by integer arithmetic.
#include <cuda_bf16.h>
#include <cuda_fp16.h>

namespace kerngrad {
template <class T> __host__ __device__ T stop_gradient(T value) { return value; }
}

// defaults { grid: 1, block: 4, args: { x: '[32]', y: '[32]' } }

// case { wrt: ['x'], of: ['y'], args: { x: 'float[16] i', y: 'float[16]' }, gradient: { x: '2*i' } }
__global__ void from_void(const void* x, void* y) {
  uint4 raw = static_cast<const uint4*>(x)[threadIdx.x];
  float* v = reinterpret_cast<float*>(&raw);
  for (int k = 0; k < 4; k++) v[k] *= v[k];
  static_cast<uint4*>(y)[threadIdx.x] = raw;
}

// case { wrt: ['x'], of: ['y'], args: { x: 'half[32] i/8' }, gradient: { x: 'i/4' } }
__global__ void through_shared(const void* x, float* y) {
  __shared__ uint4 tile[4];
  tile[threadIdx.x] = static_cast<const uint4*>(x)[threadIdx.x];
  __syncthreads();
  const __half* h = reinterpret_cast<const __half*>(tile);
  for (int k = threadIdx.x; k < 32; k += 4) y[31 - k] = __half2float(h[k]) * __half2float(h[k]);
}

// Halves go through a float4 into memory that also holds floats and indices.
// case { sharedBytes: 96, args: { x: '[32] i/8', order: '[4] 3-i', y: '[4]' }, gradient: { x: 'i/4' } }
__global__ void carved(const __half* x, const int* order, float* y) {
  extern __shared__ float raw[];
  float* sums = raw + 16;
  int* index = reinterpret_cast<int*>(raw + 20);
  reinterpret_cast<float4*>(raw)[threadIdx.x] = reinterpret_cast<const float4*>(x)[threadIdx.x];
  index[threadIdx.x] = order[threadIdx.x];
  __syncthreads();
  const __half* h = reinterpret_cast<const __half*>(raw) + 8 * index[threadIdx.x];
  float sum = 0;
  for (int k = 0; k < 8; k++) sum += __half2float(h[k]) * __half2float(h[k]);
  sums[threadIdx.x] = sum;
  __syncthreads();
  y[threadIdx.x] = sums[3 - threadIdx.x];
}

// case { wrt: ['x'], of: ['y'], args: { x: 'half[32] i/8', y: 'half[32]' }, gradient: { x: 'i/4' } }
__global__ void declared_as_words(const uint4* x, uint4* y) {
  union {
    uint4 words;
    __half2 pairs[4];
  } pack = {x[threadIdx.x]};
  for (__half2& pair : pack.pairs) pair = __hmul2(pair, pair);
  y[threadIdx.x] = pack.words;
}

// A masked load, a value that a loop carries, and a choice, all on integers.
// case { args: { n: 3, x: '[48]', y: '[16]' } }
__global__ void prefetched(int n, const float* x, float* y) {
  const uint4* words = reinterpret_cast<const uint4*>(x) + threadIdx.x;
  uint4 next = words[0];
  float sum[4] = {};
  for (int step = 0; step < n; step++) {
    const uint4 now = next;
    next = step + 1 < n ? words[4 * step + 4] : make_uint4(0, 0, 0x3f800000, 0);
    for (int k = 0; k < 4; k++) sum[k] += sinf(reinterpret_cast<const float*>(&now)[k] * reinterpret_cast<float*>(&next)[k]);
  }
  for (int k = 0; k < 4; k++) y[4 * threadIdx.x + k] = sum[k];
}

// case { args: { x: '[8]', y: '[8]' } }
__global__ void doubles_as_words(const double* x, double* y) {
  __shared__ int4 tile[4];
  tile[threadIdx.x] = reinterpret_cast<const int4*>(x)[threadIdx.x];
  __syncthreads();
  int4 words = tile[3 - threadIdx.x];
  double* v = reinterpret_cast<double*>(&words);
  v[0] *= sin(v[1]);
  reinterpret_cast<int4*>(y)[threadIdx.x] = words;
}

// case { block: 32, args: { x: '[32] i' }, gradient: { x: '2*(i+1-2*(i%2))' } }
__global__ void double_shuffle(const double* x, double* y) {
  double v = x[threadIdx.x];
  int hi = __shfl_xor_sync(~0u, __double2hiint(v), 1), lo = __shfl_xor_sync(~0u, __double2loint(v), 1);
  y[threadIdx.x] = v * __hiloint2double(hi, lo);
}

// case { block: 32, args: { x: '[64] i/16', y: '[64]' }, gradient: { x: 1 } }
__global__ void pair_shuffle(const __half* x, __half* y) {
  unsigned pair = __shfl_xor_sync(~0u, reinterpret_cast<const unsigned*>(x)[threadIdx.x], 3);
  reinterpret_cast<unsigned*>(y)[threadIdx.x] = __byte_perm(pair, 0, 0x1032);
}

// case { args: { x: '[4] i', y: '[4]' }, gradient: { x: '4*i*i*i' } }
__global__ void reused(const float* x, float* y) {
  __shared__ float buffer[8];
  buffer[threadIdx.x] = x[threadIdx.x];
  __syncthreads();
  const float v = buffer[3 - threadIdx.x];
  __syncthreads();
  __half* narrow = reinterpret_cast<__half*>(buffer);
  narrow[threadIdx.x] = v * v;
  __syncthreads();
  y[threadIdx.x] = __half2float(narrow[3 - threadIdx.x]) * __half2float(narrow[3 - threadIdx.x]);
}

// case { args: { x: '[4] i', y: '[4]' }, gradient: { x: '4*i*i*i' } }
__global__ void shared_union(const double* x, double* y) {
  __shared__ union {
    float early[5];
    double late[4];
    bool flags[40];
  } storage;
  storage.early[threadIdx.x] = x[threadIdx.x];
  __syncthreads();
  const double v = storage.early[3 - threadIdx.x];
  __syncthreads();
  storage.late[threadIdx.x] = v * v;
  __syncthreads();
  y[threadIdx.x] = storage.late[3 - threadIdx.x] * storage.late[3 - threadIdx.x];
}

// case { name: 'unnamed', args: { parked: '[4]' }, refused: "'parked' has no shadow" }
// case { of: ['y', 'parked'], args: { x: '[4] i', y: '[4]', parked: 'float[4]' }, seeds: { y: 1, parked: 0 },
//   gradient: { x: '3*i*i' } }
__global__ void parked(const float* x, int* parked, float* y) {
  parked[threadIdx.x] = __float_as_int(x[threadIdx.x] * x[threadIdx.x]);
  __syncthreads();
  y[threadIdx.x] = __int_as_float(parked[3 - threadIdx.x]) * x[3 - threadIdx.x];
}

// case { args: { x: '[4] i', y: '[4]' }, gradient: { x: '2*i' } }
__global__ void beside_an_index(const float* x, float* y) {
  __shared__ unsigned long long keys[4];
  keys[threadIdx.x] = (unsigned long long)__float_as_uint(x[threadIdx.x] * x[threadIdx.x]) << 32 | threadIdx.x;
  __syncthreads();
  const unsigned long long key = keys[3 - threadIdx.x];
  y[unsigned(key)] = __uint_as_float(key >> 32);
}

// case { args: { x: '-2,-1,1,2', y: '[16]' }, seeds: { y: '1,2,4,8' }, gradient: { x: '9,-15,13,-11' } }
__global__ void signs(const float* x, float* y) {
  const int t = threadIdx.x;
  const unsigned bits = __float_as_uint(x[t]);
  y[4 * t] = __uint_as_float(bits ^ 0x80000000);
  y[4 * t + 1] = __uint_as_float(bits & 0x7fffffff);
  y[4 * t + 2] = __uint_as_float(bits ^ (t << 31));
  y[4 * t + 3] = __uint_as_float((bits & 0x7fffffff) | (__float_as_uint(1 - x[t] * x[t] * 0.5f) & 0x80000000));
}

// case { args: { x: '[8] 1..2', y: '[8]' }, gradient: { x: '1,-1' } }
__global__ void sign_of_a_pair(const __half* x, __half* y) {
  reinterpret_cast<unsigned*>(y)[threadIdx.x] = reinterpret_cast<const unsigned*>(x)[threadIdx.x] ^ 0x80000000;
}

// case { args: { x: '0.75,-3,5,40', y: '[4]' }, gradient: { x: '10,8.5,8.25,8.03125' } }
__global__ void exponents(const float* x, float* y) {
  const int bits = __float_as_int(x[threadIdx.x]);
  const float fraction = __int_as_float((bits & 0x807fffff) | 0x3f800000), power = __int_as_float(bits & 0x7f800000);
  y[threadIdx.x] = __int_as_float(bits + (3 << 23)) + fraction + power + (((bits >> 23) & 0xff) - 127);
}

// case { args: { x: '0.75,3,5,40', y: '[4]' }, gradient: { x: '2,4,8,16' } }
__global__ void exponent_of_a_double(const double* x, double* y) {
  const double v = x[threadIdx.x];
  y[threadIdx.x] = __hiloint2double(__double2hiint(v) + ((threadIdx.x + 1) << 20), __double2loint(v));
}

// case { args: { x: '0.75,1.5,3,3.5', y: '[4]' }, gradient: { x: '-0.76980036,-0.27216553,-0.09622504,-0.07636035' } }
__global__ void inverse_root(const float* x, float* y) {
  float v = x[threadIdx.x], r = __int_as_float(0x5f375a86 - (__float_as_int(v) >> 1));
  for (int k = 0; k < 3; k++) r *= 1.5f - 0.5f * v * r * r;
  y[threadIdx.x] = r;
}

// case { args: { x: '0.75,1.5,3,12', y: '[4]' }, gradient: { x: '2,1,0.5,0.125' } }
__global__ void rough_logarithm(const float* x, float* y) {
  union {
    float f;
    unsigned i;
  } pun = {x[threadIdx.x]};
  y[threadIdx.x] = pun.i * 0x1p-23f - 127;
}

// case { args: { x: '[4] i+1', w: '[4] i+1', y: '[4]' }, gradient: { x: 'i+1', w: 'i+1' } }
__global__ void bfloat_by_shifts(const float* x, const __nv_bfloat16* w, __nv_bfloat16* y) {
  const float weight = __uint_as_float(unsigned(reinterpret_cast<const unsigned short*>(w)[threadIdx.x]) << 16);
  const unsigned bits = __float_as_uint(x[threadIdx.x] * weight);
  y[threadIdx.x] = __ushort_as_bfloat16((bits + 0x7fff + ((bits >> 16) & 1)) >> 16);
}

// case { refused: 'made from the bits of active data' }
__global__ void hashed(const float* x, float* y) {
  y[threadIdx.x] = x[threadIdx.x] * __uint_as_float(__float_as_uint(x[threadIdx.x]) * 2654435761u >> 9 | 0x3f800000);
}

// The remedy for the case above.
__global__ void hashed_and_stopped(const float* x, float* y) {
  const unsigned seed = __float_as_uint(kerngrad::stop_gradient(x[threadIdx.x]));
  y[threadIdx.x] = x[threadIdx.x] * __uint_as_float(seed * 2654435761u >> 9 | 0x3f800000);
}

// case { refused: 'written as float but read as __nv_bfloat16' }
__global__ void read_as_another(const float* x, float* y) {
  __shared__ float tile[4];
  tile[threadIdx.x] = 2 * x[threadIdx.x];
  __syncthreads();
  y[threadIdx.x] = reinterpret_cast<__nv_bfloat16*>(tile)[7 - 2 * threadIdx.x];
}

// case { wrt: ['x'], of: ['y'], refused: 'stored in .y. as integers' }
__global__ void never_typed(const void* x, void* y) {
  static_cast<uint4*>(y)[threadIdx.x] = static_cast<const uint4*>(x)[threadIdx.x];
}

// The remedy for the case above.
// case { wrt: ['x'], of: ['y'], args: { x: 'float[16]', y: 'float[16]' }, gradient: { x: 1 } }
__global__ void typed_once(const void* x, void* y) {
  static_cast<uint4*>(y)[threadIdx.x] = reinterpret_cast<const uint4*>(static_cast<const float*>(x))[threadIdx.x];
}

// case { args: { x: '[4] i', y: '[4]' }, sharedBytes: 64, gradient: { x: '2*i' } }
__global__ void aligned_by_hand(const float* x, float* y) {
  extern __shared__ char bytes[];
  float* tile = reinterpret_cast<float*>((reinterpret_cast<size_t>(bytes + 1) + 15) & ~size_t(15));
  tile[threadIdx.x] = x[threadIdx.x];
  __syncthreads();
  y[threadIdx.x] = tile[3 - threadIdx.x] * tile[3 - threadIdx.x];
}

// case { grid: 1, block: 1, args: { x: '1,2,3,4', y: '[1]' }, gradient: { x: '0,3,2,0' } }
__global__ void aligned_neighbours(const float* x, float* y) {
  alignas(16) float first[4], second[4];
  *(uint4*)first = *(const uint4*)x;
  *(uint4*)second = *(const uint4*)first;
  *y = first[threadIdx.x + 1] * second[threadIdx.x + 2];
}

// case { args: { x: '-1,2,3,8,5,1,-7,4', y: '[4]' }, seeds: { y: '1,1,1,1' }, gradient: { x: '0,1,11,1,10,10,0,10' } }
__global__ void ordered_as_integers(const float* x, float* y) {
  const int t = threadIdx.x;
  const float smaller = __uint_as_float(min(__float_as_uint(x[t]), __float_as_uint(x[t + 4])));
  y[t] = __int_as_float(max(__float_as_int(x[t]), 0)) + 10 * smaller;
}

// case { args: { x: '1,3,5,12', y: '[4]' }, seeds: { y: '1,1,1,1' }, gradient: { x: '1,0.5,0.25,0.125' } }
__global__ void fraction_alone(const float* x, float* y) {
  y[threadIdx.x] = __int_as_float((__float_as_int(x[threadIdx.x]) & 0x007fffff) | 0x3f800000);
}

// case { args: { x: '[4] 1.013+i', y: '[4]' }, gradient: { x: 1 } }
__global__ void truncated(const float* x, float* y) {
  y[threadIdx.x] = __uint_as_float(__float_as_uint(x[threadIdx.x]) & 0xffff0000u);
}

__device__ float by_a_table(float x, unsigned bits, const float* logarithms) {
  const float knot = __uint_as_float(bits & 0xffff8000u);
  return logarithms[bits >> 15 & 255] + (x - knot) / knot;
}

// case { wrt: ['x'], refused: 'made from the bits of active data' }
__global__ void knots(const float* x, const float* table, float* y) { *y = by_a_table(*x, __float_as_uint(*x), table); }

// The remedy for the case above.
// case { wrt: ['x'], block: 1, args: { x: '[1] 1.251', table: '[256] log(1+i/256)', y: '[1]' }, gradient: { x: 0.8 } }
__global__ void knots_stopped(const float* x, const float* table, float* y) {
  *y = by_a_table(*x, __float_as_uint(kerngrad::stop_gradient(*x)), table);
}

// case { refused: 'cannot tell which array' }
__global__ void in_a_peer(size_t peer, const float* x, float* y) {
  *y = *(const float*)(peer + ((size_t)(x + threadIdx.x) - (size_t)x));
}

// case { refused: 'cannot tell which array' }
__global__ void here_or_there(const size_t* there, const float* x, float* y) {
  *y = *(const float*)(threadIdx.x ? there[threadIdx.x] : (size_t)x);
}

template <class Named> __device__ void copy_beside_floats(const float* x, float* y) {
  __shared__ __align__(16) char raw[48];
  __half* halves = (__half*)raw;
  float* floats = (float*)(raw + 32);
  const int i = threadIdx.x;
  halves[i] = halves[4 + i] = x[i], floats[i] = x[i];
  __syncthreads();
  if (i == 0) ((float4*)(Named*)raw)[1] = ((float4*)(Named*)raw)[0];
  __syncthreads();
  y[i] = floats[i] * float(halves[8 + i]);
}

// case { refused: 'stored in .raw. as integers' }
__global__ void halves_or_floats(const float* x, float* y) { copy_beside_floats<char>(x, y); }

// The remedy for the case above.
// case { args: { x: '[4] i+1', y: '[4]' }, gradient: { x: '2*(i+1)' } }
__global__ void halves_beside_floats(const float* x, float* y) { copy_beside_floats<__half>(x, y); }

// case { refused: 'stored in .* as integers' }
__global__ void declared_for_its_width(const float4* x, float* y) {
  __shared__ __align__(16) __half tile[40];
  ((float4*)tile)[threadIdx.x] = x[threadIdx.x];
  tile[32 + threadIdx.x] = 0.f;
  __syncthreads();
  y[threadIdx.x] = tile[9 * threadIdx.x + 7];
}

// case { refused: 'only a part of an active float' }
__global__ void one_byte(const float* x, float* y) {
  y[threadIdx.x] = x[threadIdx.x];
  ((unsigned char*)y)[4 * threadIdx.x + 3] = 0xc0;
}

// case { refused: 'only a part of an active float' }
__global__ void one_shared_byte(const float* x, float* y) {
  __shared__ float tile[4];
  tile[threadIdx.x] = x[threadIdx.x];
  ((unsigned char*)&tile[threadIdx.x])[3] = 0xc0;
  y[threadIdx.x] = tile[threadIdx.x];
}

// case { refused: 'only a part of an active float' }
__global__ void one_dynamic_byte(const float* x, float* y) {
  extern __shared__ float pool[];
  pool[threadIdx.x] = x[threadIdx.x];
  ((unsigned char*)pool)[4 * threadIdx.x + 3] = 0x40;
  y[threadIdx.x] = pool[threadIdx.x];
}

// case { refused: 'only a part of an active float' }
__global__ void one_byte_of_bytes(const float* x, float* y) {
  extern __shared__ char bytes[];
  float* tile = (float*)bytes;
  tile[threadIdx.x] = x[threadIdx.x];
  bytes[4 * threadIdx.x + 3] = 0x40;
  y[threadIdx.x] = tile[threadIdx.x];
}

// case { refused: 'only a part of an active float' }
__global__ void one_byte_unseen(float* y) { ((unsigned char*)y)[3] = 0x40; }

// case { refused: 'only a part of an active float' }
__global__ void upper_word(const int* order, const double* x, double* y) {
  __shared__ double tile[4];
  tile[order[threadIdx.x]] = x[threadIdx.x];
  ((int*)tile)[2 * order[threadIdx.x] + 1] = 0x40000000;
  y[threadIdx.x] = tile[order[threadIdx.x]];
}

// case { sharedBytes: 64, args: { at: 16, x: '[4] 1+i', y: '[4]' }, gradient: { x: 3 } }
// case { name: 'in a float', sharedBytes: 64, args: { at: 7 }, fails: 'may overwrite part of an active float in pool' }
__global__ void byte_for_the_block(int at, const float* x, float* y) {
  extern __shared__ float pool[];
  unsigned char* flag = (unsigned char*)pool + at;
  pool[threadIdx.x] = x[threadIdx.x];
  __syncthreads();
  if (threadIdx.x == 0) *flag = 3;
  __syncthreads();
  y[threadIdx.x] = pool[threadIdx.x] * (*flag == 3 ? 3 : 1);
}

// case { sharedBytes: 64, args: { x: '[4] 1+i', y: '[4]' }, gradient: { x: 3 } }
__global__ void bytes_beside_a_sum(const float* x, float* y) {
  extern __shared__ float pool[];
  char* masks = (char*)&pool[blockDim.x];
  const int t = threadIdx.x;
  pool[t] = x[t];
  masks[t] = t;
  for (int step = blockDim.x / 2; step > 0; step /= 2) {
    __syncthreads();
    if (t < step) pool[t] += pool[t + step];
  }
  __syncthreads();
  y[t] = masks[3 - t] ? pool[0] : 0;
}

struct Marked {
  float value;
  char marks[4];
};

// case { sharedBytes: 64, args: { x: '[4] 1+i', y: '[4]' }, gradient: { x: 2 } }
__global__ void bytes_in_a_struct(const float* x, float* y) {
  extern __shared__ char bytes[];
  Marked* items = (Marked*)bytes;
  items[threadIdx.x].value = x[threadIdx.x];
  items[threadIdx.x].marks[threadIdx.x] = 2;
  __syncthreads();
  y[threadIdx.x] = items[3 - threadIdx.x].value * (items[threadIdx.x].marks[threadIdx.x] ? 2 : 1);
}

// case { sharedBytes: 64, args: { x: '[4] 1+i', y: '[4]' }, gradient: { x: 2 } }
__global__ void bytes_after_floats(const float* x, float* y) {
  extern __shared__ float pool[];
  pool[threadIdx.x] = x[threadIdx.x];
  __syncthreads();
  const float other = pool[3 - threadIdx.x];
  __syncthreads();
  ((char*)pool)[threadIdx.x] = 2;
  __syncthreads();
  y[threadIdx.x] = ((char*)pool)[3 - threadIdx.x] ? 2 * other : 0;
}

// case { refused: 'only a part of an active float' }
__global__ void upper_half_stored(const float* x, float* y) {
  extern __shared__ float pool[];
  pool[threadIdx.x] = x[threadIdx.x];
  ((__nv_bfloat16*)pool)[2 * threadIdx.x + 1] = x[3 - threadIdx.x];
  y[threadIdx.x] = pool[threadIdx.x];
}

// case { refused: 'read back as a part' }
__global__ void upper_half_read(const float* x, float* y) {
  extern __shared__ float pool[];
  __nv_bfloat16* halves = (__nv_bfloat16*)pool;
  pool[threadIdx.x] = x[threadIdx.x];
  halves[16 + threadIdx.x] = x[threadIdx.x];
  __syncthreads();
  y[threadIdx.x] = float(halves[2 * threadIdx.x + 1]) * float(halves[19 - threadIdx.x]);
}

// case { sharedBytes: 64, args: { n: 2, x: '[4] 1+i', y: '[4]' }, gradient: { x: 4 } }
__global__ void types_take_turns(int n, const double* x, double* y) {
  extern __shared__ double doubles[];
  float* floats = (float*)doubles;
  double v = x[threadIdx.x];
  for (int k = 0; k < n; k++) {
    doubles[threadIdx.x] = v;
    __syncthreads();
    v = doubles[3 - threadIdx.x];
    __syncthreads();
    floats[threadIdx.x] = v;
    __syncthreads();
    v = 2 * floats[3 - threadIdx.x];
    __syncthreads();
  }
  y[threadIdx.x] = v;
}

// case { refused: 'no part of an active float' }
__global__ void byte_anywhere(const int* places, const float* x, float* y) {
  extern __shared__ float pool[];
  pool[threadIdx.x] = x[threadIdx.x];
  __syncthreads();
  ((char*)pool)[places[threadIdx.x]] = 0x40;
  __syncthreads();
  y[threadIdx.x] = pool[threadIdx.x];
}

// case { args: { x: '[4] 0.7+i', y: '[4]' }, gradient: { x: 2 } }
__global__ void magic_from_bits(const float* x, float* y) {
  const float v = x[threadIdx.x], magic = __int_as_float((__float_as_int(v) & 0x80000000) | 0x4B000000);
  const __half h = v, small = __ushort_as_half(0x6600);
  y[threadIdx.x] = v - ((v + magic) - magic) + float(__hsub(h, __hsub(__hadd(h, small), small)));
}

// case { refused: 'used as a number' }
__global__ void whole_part(const float* x, float* y) { *y = *x - (float)(__float_as_uint(*x + 256.f) >> 15 & 255); }

// case { wrt: ['x'], refused: 'made from the bits of active data' }
__global__ void indexed_by_a_knot(const float* x, const float* table, float* y) {
  const float knot = __uint_as_float(__float_as_uint(*x) & 0xffff8000u);
  *y = table[__float_as_uint(knot) >> 15 & 255] + *x - knot;
}
