#pragma once
#include "cast_float.cuh"

// The CPU has the portable form. On a card without these instructions, that would be slower than a product of floats.
__device__ inline bool has_tensor_cores() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 800
  return false;
#else
  return true;
#endif
}

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
// 128 lines of 32 terms in shared memory, in words of 8 numbers. A row is a line if AlongSum, and a term otherwise.
template <bool AlongSum>
struct OperandTile {
  static constexpr int rows = AlongSum ? 128 : 32;
  static constexpr int words = 512 / rows;

  // The same word of 8 neighbouring rows lies in different banks.
  __device__ static unsigned place(unsigned row, unsigned word) {
    return 16 * (row * words + (word ^ (AlongSum ? row / 2 % 4 : row % 8)));
  }

  // Starts a copy, with zeros beyond these lines and terms.
  template <typename T>
  __device__ static void copy(unsigned tile, const T* from, unsigned pitch, int lines, int terms) {
    const int first = threadIdx.x / words;
    const int word = threadIdx.x % words;
    const int count = 8 * word < (AlongSum ? terms : lines) ? (AlongSum ? lines : terms) - first : 0;
    from += first * pitch + 8 * word;
#pragma unroll
    for (int row = 0; row < rows; row += 128 / words)
      asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(tile + place(first + row, word)),
                   "l"(__cvta_generic_to_global(from + row * pitch)), "r"(row < count ? 16 : 0)
                   : "memory");
  }

  // A warp reads 64 lines of 16 terms, in the order in which `mma` takes that operand.
  template <bool IsLeft>
  __device__ static void read(unsigned (&to)[4][4], unsigned tile, unsigned line, unsigned term) {
    const unsigned lane = threadIdx.x % 32;
    line += 8 * (IsLeft ? lane / 8 % 2 : lane / 16);
    term += 8 * (IsLeft ? lane / 16 : lane / 8 % 2);
#pragma unroll
    for (int i = 0; i < 4; i++, line += 16) {
      if constexpr (AlongSum)
        asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                     : "=r"(to[i][0]), "=r"(to[i][1]), "=r"(to[i][2]), "=r"(to[i][3])
                     : "r"(tile + place(line + lane % 8, term / 8))
                     : "memory");
      else
        asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0, %1, %2, %3}, [%4];"
                     : "=r"(to[i][0]), "=r"(to[i][1]), "=r"(to[i][2]), "=r"(to[i][3])
                     : "r"(tile + place(term + lane % 8, line / 8))
                     : "memory");
    }
  }
};

template <int Bits>
__device__ inline void add_fragments(float (&sum)[4], const unsigned* a, const unsigned* b) {
  if constexpr (Bits == 11)
    asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                 : "+f"(sum[0]), "+f"(sum[1]), "+f"(sum[2]), "+f"(sum[3])
                 : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]));
  else
    asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                 : "+f"(sum[0]), "+f"(sum[1]), "+f"(sum[2]), "+f"(sum[3])
                 : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]));
}
#endif

// A block of 128 threads stores `factor` times a product of 16-bit numbers with Bits significant bits, summed in float. It
// takes up to 128 of the rows and of the columns. An operand's rows are padded with zeros to multiples of 8. It may be a sum
// of pieces that lie `apart`, each of which counts 2^-Bits of the one before.
template <int Bits, int Pieces, bool LeftAlongSum, bool RightAlongSum, typename T>
__device__ inline void multiply_tile(float* out, unsigned pitch, int rows, int columns, int terms, float factor,
                                     const T* left, unsigned left_pitch, unsigned left_apart,
                                     const T* right, unsigned right_pitch, unsigned right_apart) {
  const unsigned left_step = LeftAlongSum ? 1 : left_pitch;
  const unsigned right_step = RightAlongSum ? 1 : right_pitch;
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  using Left = OperandTile<LeftAlongSum>;
  using Right = OperandTile<RightAlongSum>;
  // Two stages arrive while the third is multiplied.
  constexpr unsigned stage_bytes = 16384;
  extern __shared__ __align__(128) uint4 kerngrad_stages[];
  const unsigned lefts = (unsigned)__cvta_generic_to_shared(kerngrad_stages);
  const unsigned rights = lefts + stage_bytes / 2;
  const int down = threadIdx.x / 64 * 64;
  const int along = threadIdx.x / 32 % 2 * 64;
  float sums[4][8][4] = {};
  unsigned a[2][4][4];
  unsigned b[2][4][4];
#pragma unroll 1
  for (int piece = Pieces - 1; piece >= 0; piece--) {
    const auto copy = [&](unsigned stage, int start) {
      Left::copy(lefts + stage, left + piece * left_apart + start * left_step, left_pitch, rows, terms - start);
      Right::copy(rights + stage, right + piece * right_apart + start * right_step, right_pitch, columns, terms - start);
      asm volatile("cp.async.commit_group;" ::: "memory");
    };
    const auto read = [&](unsigned stage, int half) {
      Left::template read<true>(a[half], lefts + stage, down, 16 * half);
      Right::template read<false>(b[half], rights + stage, along, 16 * half);
    };
    const auto multiply = [&](int half) {
#pragma unroll
      for (int i = 0; i < 32; i++) add_fragments<Bits>(sums[i / 8][i % 8], a[half][i / 8], b[half][i % 8 / 2] + i % 2 * 2);
    };
    const auto await_older = [] {
      asm volatile("cp.async.wait_group 1;" ::: "memory");
      __syncthreads();
    };
    unsigned stage = 0;
    unsigned spare = 2 * stage_bytes;
    copy(0, 0);
    copy(stage_bytes, 32);
    await_older();
    read(stage, 0);
#pragma unroll 1
    for (int start = 0; start < terms; start += 32) {
      read(stage, 1);
      copy(spare, start + 64);
      multiply(0);
      await_older();
      spare = stage;
      stage = stage == 2 * stage_bytes ? 0 : stage + stage_bytes;
      read(stage, 0);
      multiply(1);
    }
    asm volatile("cp.async.wait_group 0;" ::: "memory");
    __syncthreads();
#pragma unroll
    for (int i = 0; i < 128; i++) sums[i / 32][i / 4 % 8][i % 4] *= piece > 0 ? 1.0f / (1 << Bits) : factor;
  }
#pragma unroll
  for (int i = 0; i < 64; i++) {
    const int row = down + i / 8 * 8 + threadIdx.x % 32 / 4;
    const int column = along + i % 8 * 8 + threadIdx.x % 4 * 2;
    const float* pair = sums[i / 16][i % 8] + i / 8 % 2 * 2;
    if (row < rows && column < columns) *reinterpret_cast<float2*>(out + row * pitch + column) = make_float2(pair[0], pair[1]);
  }
#else
  const int column = threadIdx.x;
  for (int row = 0; row < rows && row < 128 && column < columns; row++) {
    float sum = 0;
    for (int piece = Pieces - 1; piece >= 0; piece--) {
      const T* a = left + piece * left_apart + row * (LeftAlongSum ? left_pitch : 1);
      const T* b = right + piece * right_apart + column * (RightAlongSum ? right_pitch : 1);
      for (int k = 0; k < terms; k++) sum += cast_float<float>(a[k * left_step]) * cast_float<float>(b[k * right_step]);
      sum *= piece > 0 ? 1.0f / (1 << Bits) : factor;
    }
    out[row * pitch + column] = sum;
  }
#endif
}
