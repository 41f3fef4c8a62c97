// A 64-bit integer is a vec2u, with its low word first.
fn widen_signed(x: i32) -> vec2u {
  return vec2u(u32(x), u32(x >> 31u));
}

fn low_word(a: vec2u) -> u32 {
  return a.x;
}

// CUDA gives 0 for a NaN, and the largest integer for what is beyond it.
fn to_int(x: f32) -> i32 {
  return select(select(i32(x), 2147483647, x >= 0x1p31), 0, isnan(x));
}

fn to_unsigned(x: f32) -> u32 {
  return select(select(u32(x), ~0u, x >= 0x1p32), 0u, isnan(x));
}

fn add64(a: vec2u, b: vec2u) -> vec2u {
  return a + b + vec2u(0u, u32(a.x + b.x < a.x));
}

fn sub64(a: vec2u, b: vec2u) -> vec2u {
  return a - b - vec2u(0u, u32(a.x < b.x));
}

fn neg64(a: vec2u) -> vec2u {
  return sub64(vec2u(), a);
}

// The upper word of a * b.
fn high_product(a: u32, b: u32) -> u32 {
  let middle = (a >> 16u) * (b & 0xffffu) + (((a & 0xffffu) * (b & 0xffffu)) >> 16u);
  let other = (a & 0xffffu) * (b >> 16u) + (middle & 0xffffu);
  return (a >> 16u) * (b >> 16u) + (middle >> 16u) + (other >> 16u);
}

fn mul64(a: vec2u, b: vec2u) -> vec2u {
  return vec2u(a.x * b.x, high_product(a.x, b.x) + a.x * b.y + a.y * b.x);
}

fn shl64(a: vec2u, count: u32) -> vec2u {
  let n = count & 31u;
  return select(vec2u(a.x << n, (a.y << n) | ((a.x >> 1u) >> (31u - n))), vec2u(0u, a.x << n), count >= 32u);
}

fn shr64u(a: vec2u, count: u32) -> vec2u {
  let n = count & 31u;
  return select(vec2u((a.x >> n) | ((a.y << 1u) << (31u - n)), a.y >> n), vec2u(a.y >> n, 0u), count >= 32u);
}

fn shr64(a: vec2u, count: u32) -> vec2u {
  let sign = vec2u(u32(i32(a.y) >> 31u));
  return shr64u(a ^ sign, count) ^ sign;
}

fn less64u(a: vec2u, b: vec2u) -> bool {
  return a.y < b.y || (a.y == b.y && a.x < b.x);
}

fn less64(a: vec2u, b: vec2u) -> bool {
  return i32(a.y) < i32(b.y) || (a.y == b.y && a.x < b.x);
}

fn min64u(a: vec2u, b: vec2u) -> vec2u {
  return select(a, b, less64u(b, a));
}

fn max64u(a: vec2u, b: vec2u) -> vec2u {
  return select(a, b, less64u(a, b));
}

fn min64(a: vec2u, b: vec2u) -> vec2u {
  return select(a, b, less64(b, a));
}

fn max64(a: vec2u, b: vec2u) -> vec2u {
  return select(a, b, less64(a, b));
}

fn abs64(a: vec2u) -> vec2u {
  return select(a, neg64(a), i32(a.y) < 0);
}

fn div64u(a: vec2u, b: vec2u) -> vec2u {
  if ((a.y | b.y) == 0u) { return vec2u(a.x / b.x, 0u); }
  var quotient = vec2u();
  var rest = a;
  for (var bit = 63u; bit < 64u; bit--) {
    if (!less64u(shr64u(rest, bit), b)) {
      rest = sub64(rest, shl64(b, bit));
      quotient |= shl64(vec2u(1u, 0u), bit);
    }
  }
  return quotient;
}

fn div64(a: vec2u, b: vec2u) -> vec2u {
  let size = div64u(abs64(a), abs64(b));
  return select(size, neg64(size), i32(a.y ^ b.y) < 0);
}

fn rem64u(a: vec2u, b: vec2u) -> vec2u {
  return sub64(a, mul64(div64u(a, b), b));
}

fn rem64(a: vec2u, b: vec2u) -> vec2u {
  return sub64(a, mul64(div64(a, b), b));
}

// The bits that do not fit in a word only count as one, so that the conversion rounds once.
fn to_float64u(a: vec2u) -> f32 {
  let dropped = 32u - countLeadingZeros(a.y);
  let top = shr64u(a, dropped);
  return f32(top.x | u32(any(shl64(top, dropped) != a))) * power_of_two(i32(dropped));
}

fn to_float64(a: vec2u) -> f32 {
  return select(1.0, -1.0, i32(a.y) < 0) * to_float64u(abs64(a));
}

fn from_float64u(x: f32) -> vec2u {
  let high = floor(max(x, 0.0) * 0x1p-32);
  return select(vec2u(u32(max(x, 0.0) - high * 0x1p32), u32(high)), ~vec2u(), x >= 0x1p64);
}

fn from_float64(x: f32) -> vec2u {
  let size = min64u(from_float64u(abs(x)), select(vec2u(~0u, 0x7fffffffu), vec2u(0u, 0x80000000u), x < 0.0));
  return select(size, neg64(size), x < 0.0);
}

fn popc(a: u32) -> i32 {
  return i32(countOneBits(a));
}

fn popcll(a: vec2u) -> i32 {
  return popc(a.x) + popc(a.y);
}

fn clzll(a: vec2u) -> i32 {
  return i32(select(countLeadingZeros(a.y), 32u + countLeadingZeros(a.x), a.y == 0u));
}

fn ffs(a: i32) -> i32 {
  return firstTrailingBit(a) + 1;
}

fn ffsll(a: vec2u) -> i32 {
  return select(ffs(i32(a.x)), 32 + ffs(i32(a.y)), a.x == 0u && a.y != 0u);
}

fn brevll(a: vec2u) -> vec2u {
  return reverseBits(a.yx);
}

fn umul64hi(a: vec2u, b: vec2u) -> vec2u {
  let middle = add64(mul64(vec2u(a.y, 0u), vec2u(b.x, 0u)), vec2u(high_product(a.x, b.x), 0u));
  let other = add64(mul64(vec2u(a.x, 0u), vec2u(b.y, 0u)), vec2u(middle.x, 0u));
  return add64(add64(mul64(vec2u(a.y, 0u), vec2u(b.y, 0u)), vec2u(middle.y, 0u)), vec2u(other.y, 0u));
}
