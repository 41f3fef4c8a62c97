import { HOST_COMPILER, WORKSPACE_HOST, type Support } from '@kerngrad/ir';
import { EXACT, FORMAT } from './exact';
import { SUMS } from './sums';

/** All the copies of one array's sums should stay in the L2 cache. */
const MAX_BYTES_OF_COPIES = 4 << 20;
const MAX_COPIES = { replicas: 64, exact: 16 };

export const PLAN: Support = {
  name: 'plan',
  needs: [SUMS],
  code: `${HOST_COMPILER} && !defined(${WORKSPACE_HOST})
#define ${WORKSPACE_HOST}
#endif
#ifdef ${WORKSPACE_HOST}
// One array's part of a workspace.
struct Part {
  char* array;
  Sums sums;
  unsigned fewest;                            // the copies that it cannot do without
  unsigned long long repeats;                 // the number of blocks, where each has a copy of its own
  unsigned long long elements;                // of one copy
  void (*finish)(char*, Sums, unsigned long long);  // the kernel that adds the copies to the array

  unsigned long long bytes() const { return repeats * sums.copies * sums.stride; }
};

// How one launch divides its workspace.
template <int Count>
struct Plan {
  static constexpr unsigned long long alignment = 256;
  unsigned long long blocks;
  Part parts[Count + 1] = {};
  bool is_possible = true;

  explicit Plan(dim3 grid) : blocks((unsigned long long)grid.x * grid.y * grid.z) {}

  static unsigned long long aligned(unsigned long long bytes) { return (bytes + alignment - 1) / alignment * alignment; }

  unsigned copies_of(unsigned long long stride, unsigned most) const {
    unsigned copies = 1;
    while (2 * copies <= most && 2 * copies <= blocks && 2 * copies * stride <= ${MAX_BYTES_OF_COPIES}) copies *= 2;
    return copies;
  }

  unsigned long long bytes() const {
    unsigned long long total = 0;
    for (const Part& part : parts) total += part.bytes();
    return total;
  }

  // Halves the copies of the largest part that can spare some.
  bool shrink() {
    Part* largest = nullptr;
    for (Part& part : parts)
      if (part.sums.copies > part.fewest && (!largest || part.bytes() > largest->bytes())) largest = &part;
    if (largest) largest->sums.copies /= 2;
    return largest != nullptr;
  }

  cudaError_t begin(void* workspace, unsigned long long given, cudaStream_t stream) {
    if (!is_possible) return cudaErrorInvalidConfiguration;
    if ((unsigned long long)workspace % alignment != 0) return cudaErrorInvalidValue;
    while (bytes() > (workspace ? given : 0))
      if (!shrink()) return cudaErrorMemoryAllocation;
    char* next = (char*)workspace;
    for (Part& part : parts) {
      if (part.sums.copies == 0) part.sums.covered = 0;
      // A replica is aligned as its array is, for the sake of vector atomics.
      else part.sums.memory = next + (part.fewest == 0 ? (unsigned long long)part.array % 16 : 0);
      next += part.bytes();
    }
    return bytes() > 0 ? cudaMemsetAsync(workspace, 0, (size_t)bytes(), stream) : cudaSuccess;
  }

  // One kernel after another, since two arrays may be the same.
  cudaError_t finish(cudaStream_t stream) const {
    for (const Part& part : parts) {
      if (!part.finish || part.sums.copies == 0 || part.elements == 0) continue;
      const dim3 grid(unsigned((part.elements + 127) / 128));
      const cudaError_t status = launch(part.finish, grid, dim3(128), 0, stream, part.array, part.sums, part.elements);
      if (status != cudaSuccess) return status;
    }
    return cudaSuccess;
  }
};

template <int Count>
inline void plan_requires(Plan<Count>* plan, bool holds) {
  if (!holds) plan->is_possible = false;
}
#endif`,
};

export const PLAN_REPLICAS: Support = {
  name: 'plan_replicas',
  needs: [PLAN, FORMAT, 'cast_float'],
  code: `#ifdef ${WORKSPACE_HOST}
// Leaves alone what nothing was added to, such as the integers in a struct.
template <typename T>
__global__ void add_replicas(char* array, Sums sums, unsigned long long elements) {
  const unsigned long long i = (unsigned long long)blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= elements) return;
  typename Format<sizeof(T)>::Real sum = 0;
#pragma unroll 16
  for (unsigned copy = 0; copy < sums.copies; copy++)
    sum += cast_float<decltype(sum)>(((const T*)(sums.memory + copy * sums.stride))[i]);
  if (sum != 0) atomicAdd((T*)array + i, cast_float<T>(sum));
}

template <int Count, typename T>
inline void plan_replicas(Plan<Count>* plan, int index, T* array, unsigned long long bytes) {
  const unsigned long long stride = plan->aligned(bytes + row_bytes + 16);
  const unsigned copies = plan->copies_of(stride, ${MAX_COPIES.replicas});
  const Sums sums = {nullptr, bytes, stride, copies > 1 && bytes > 0 ? copies : 0};
  plan->parts[index] = {(char*)array, sums, 0, 1, (bytes + row_bytes) / sizeof(T), add_replicas<T>};
}
#endif`,
};

export const PLAN_EXACT: Support = {
  name: 'plan_exact',
  needs: [PLAN, EXACT],
  code: `#ifdef ${WORKSPACE_HOST}
template <typename T>
__global__ void add_exact_sums(char* array, Sums sums, unsigned long long elements) {
  using F = Format<sizeof(T)>;
  const unsigned long long i = (unsigned long long)blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= elements) return;
  Total<F> total;
  long long any = 0;
  for (unsigned copy = 0; copy < sums.copies; copy++) {
    const long long* words = (const long long*)(sums.memory + copy * sums.stride) + i;
#pragma unroll
    for (int word = 0; word < F::words; word++) any |= words[word * elements], total.add(word, words[word * elements]);
  }
  if (any == 0) return;
  const typename F::Real held = cast_float<typename F::Real>(((T*)array)[i]), sum = total.plus(held);
  if (sum != held) ((T*)array)[i] = cast_float<T>(sum);
}

template <int Count, typename T>
inline void plan_exact(Plan<Count>* plan, int index, T* array, unsigned long long bytes, bool is_needed, bool is_hot) {
  if (!is_needed) return;
  const unsigned long long elements = bytes / sizeof(T), stride = plan->aligned(elements * 8 * Format<sizeof(T)>::words);
  const Sums sums = {nullptr, elements * sizeof(T), stride, plan->copies_of(stride, is_hot ? ${MAX_COPIES.exact} : 1)};
  plan->parts[index] = {(char*)array, sums, 1, 1, elements, add_exact_sums<T>};
}

// For a shared array, whose sums the block reads back itself.
template <int Count>
inline void plan_per_block(Plan<Count>* plan, int index, unsigned long long covered, unsigned long long bytes,
                           bool is_needed) {
  if (is_needed) plan->parts[index] = {nullptr, {nullptr, covered, plan->aligned(bytes), 1}, 1, plan->blocks, 0, nullptr};
}

inline bool are_apart(const void* a, unsigned long long a_bytes, const void* b, unsigned long long b_bytes) {
  const unsigned long long first = (unsigned long long)a, second = (unsigned long long)b;
  return !a || !b || first + a_bytes <= second || second + b_bytes <= first;
}
#endif`,
};
