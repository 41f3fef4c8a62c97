// Records a value, or gives back the one that was recorded. freeze.ts declares the record and its layout.
template <class T> __host__ __device__ T kerngrad_freeze(T value) {
#if defined(__CUDA_ARCH__) || !defined(__CUDACC__)
  unsigned* record = kerngrad_record;
  constexpr size_t words = sizeof kerngrad_record / sizeof(unsigned);
  size_t per_block = blockDim.x * blockDim.y * blockDim.z, threads = per_block * gridDim.x * gridDim.y * gridDim.z;
  size_t block = blockIdx.x + gridDim.x * (blockIdx.y + gridDim.y * size_t(blockIdx.z));
  size_t count = kerngrad_layout::counts + block * per_block + threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
  for (size_t byte = 0; byte + 4 <= sizeof(T); byte += 4) {
    size_t word = count < words ? count + threads * ++record[count] : count;
    if (word >= words) record[kerngrad_layout::overflowed] = 1;
    else if (record[kerngrad_layout::replays]) memcpy((char*)&value + byte, record + word, 4);
    else memcpy(record + word, (char*)&value + byte, 4);
  }
#endif
  return value;
}
