// What nvcc declares in every file.
typedef unsigned long size_t, ulong;
typedef long ptrdiff_t, ssize_t, clock_t;
typedef unsigned uint;
typedef unsigned short ushort;
struct dim3 {
  unsigned x, y, z;
  dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
  dim3(uint3 v) : x(v.x), y(v.y), z(v.z) {}
  operator uint3() const { return {x, y, z}; }
};
namespace kerngrad { template <class T> T stop_gradient(T value); }
