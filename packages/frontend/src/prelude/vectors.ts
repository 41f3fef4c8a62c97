// The built-in vector types and the basic typedefs, as source.

const ELEMENTS = {
  char: ['signed char', 1],
  uchar: ['unsigned char', 1],
  short: ['short', 2],
  ushort: ['unsigned short', 2],
  int: ['int', 4],
  uint: ['unsigned', 4],
  long: ['long', 8],
  ulong: ['unsigned long', 8],
  longlong: ['long long', 8],
  ulonglong: ['unsigned long long', 8],
  float: ['float', 4],
  double: ['double', 8],
} as const;

function vector(name: string, element: string, bytes: number, length: number): string {
  const fields = [...'xyzw'].slice(0, length);
  const alignment = length % 2 === 0 ? `alignas(${Math.min(16, bytes * length)})` : '';
  const parameters = fields.map((field) => `${element} ${field}`).join(', ');
  return `struct ${alignment} ${name} { ${element} ${fields.join(', ')}; };
${name} make_${name}(${parameters}) { return {${fields.join(', ')}}; }`;
}

export const vectors = Object.entries(ELEMENTS).flatMap(([prefix, [element, bytes]]) =>
  [1, 2, 3, 4].map((length) => vector(prefix + length, element, bytes, length)),
);

export const basics = `
typedef unsigned long size_t, uintptr_t, ulong, uint64_t, u_int64_t;
typedef long ptrdiff_t, intptr_t, ssize_t, int64_t, clock_t;
typedef unsigned uint, uint32_t, u_int32_t;
typedef int int32_t;
typedef unsigned short ushort, uint16_t;
typedef short int16_t;
typedef unsigned char uint8_t;
typedef signed char int8_t;
constexpr int warpSize = 32;
struct dim3 {
  unsigned x, y, z;
  dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
  dim3(uint3 v) : x(v.x), y(v.y), z(v.z) {}
  operator uint3() const { return {x, y, z}; }
};
`;
