__device__ inline unsigned long long word_at(unsigned long long address) {
  return *(const unsigned long long*)address;
}
