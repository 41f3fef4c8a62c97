// A WGSL compiler may reorder arithmetic, and assume that it meets no infinity or NaN. It cannot see through this.
fn opaque(x: f32) -> f32 {
  return from_bits(bitcast<u32>(x));
}

fn from_bits(bits: u32) -> f32 {
  return bitcast<f32>(bits + launch.zero);
}

// A fault in a constant expression is an error, even in code that never runs. A call is no constant expression.
fn at_run_time_f32(x: f32) -> f32 {
  return x;
}

fn at_run_time_i32(x: i32) -> i32 {
  return x;
}

fn at_run_time_u32(x: u32) -> u32 {
  return x;
}

fn infinity() -> f32 {
  return from_bits(0x7f800000u);
}

fn not_a_number() -> f32 {
  return from_bits(0x7fc00000u);
}

fn magnitude_bits(x: f32) -> u32 {
  return bitcast<u32>(x) & 0x7fffffffu;
}

fn isnan(x: f32) -> bool {
  return magnitude_bits(x) > 0x7f800000u;
}

fn isinf(x: f32) -> bool {
  return magnitude_bits(x) == 0x7f800000u;
}

fn isfinite(x: f32) -> bool {
  return magnitude_bits(x) < 0x7f800000u;
}

fn signbit(x: f32) -> bool {
  return bitcast<i32>(x) < 0;
}

fn copysignf(x: f32, y: f32) -> f32 {
  return bitcast<f32>(magnitude_bits(x) | (bitcast<u32>(y) & 0x80000000u));
}

fn negated(x: f32) -> f32 {
  return from_bits(bitcast<u32>(x) ^ 0x80000000u);
}

fn fminf(x: f32, y: f32) -> f32 {
  return select(select(min(x, y), x, isnan(y)), y, isnan(x));
}

fn fmaxf(x: f32, y: f32) -> f32 {
  return select(select(max(x, y), x, isnan(y)), y, isnan(x));
}

fn roundf(x: f32) -> f32 {
  return trunc(x + copysignf(0.49999997, x));
}

// For n from -126 to 127.
fn power_of_two(n: i32) -> f32 {
  return bitcast<f32>((n + 127) << 23u);
}

// For n from -252 to 254.
fn times_power_of_two(x: f32, n: i32) -> f32 {
  return opaque(x * power_of_two(n >> 1u)) * power_of_two(n - (n >> 1u));
}

fn ldexpf(x: f32, n: i32) -> f32 {
  let most = clamp(n, -252, 254);
  return opaque(times_power_of_two(x, most)) * power_of_two(clamp(n - most, -126, 127));
}

// c - a * b, where the product is close to c. Where the device's fma rounds twice, this takes the exact products of halves.
fn residual(c: f32, a: f32, b: f32) -> f32 {
  if (fma(opaque(0x1.001p0), 0x1.001p0, -0x1.002p0) > 0.0) { return fma(-a, b, c); }
  let upper = bitcast<vec2f>(bitcast<vec2u>(vec2f(a, b)) & vec2u(0xfffff000u));
  let lower = vec2f(opaque(a - upper.x), opaque(b - upper.y));
  return opaque(opaque(opaque(c - upper.x * upper.y) - upper.x * lower.y) - lower.x * upper.y) - lower.x * lower.y;
}

// Neither zero, subnormal, infinite nor NaN.
fn is_normal(x: f32) -> bool {
  return magnitude_bits(x) - 0x800000u < 0x7f000000u;
}

// WGSL's own quotient may be off in the last place, even for 21 / 7. One step of Newton's method mends that.
fn exact_quotient(a: f32, b: f32) -> f32 {
  let rough = opaque(a / opaque(b));
  let rest = residual(a, rough, b);
  return select(rough, rough + rest / opaque(b), is_normal(rest));
}

fn exact_root(x: f32) -> f32 {
  let rough = opaque(sqrt(x));
  let rest = residual(x, rough, rough);
  return select(rough, rough + 0.5 * rest / rough, is_normal(rest));
}

// The bits of |x|, with a subnormal's mantissa shifted up and its exponent below zero.
fn normal_bits(x: f32) -> i32 {
  let bits = i32(magnitude_bits(x));
  return select(bits, bitcast<i32>(f32(bits)) - (149 << 23u), bits < 0x800000);
}

fn ilogbf(x: f32) -> i32 {
  if (magnitude_bits(x) == 0u || isnan(x)) { return -2147483648; }
  return select((normal_bits(x) >> 23u) - 127, 2147483647, isinf(x));
}

fn logbf(x: f32) -> f32 {
  return select(select(abs(x), f32(ilogbf(x)), isfinite(x)), -infinity(), magnitude_bits(x) == 0u);
}

fn nextafterf(x: f32, y: f32) -> f32 {
  if (isnan(x) || isnan(y)) { return not_a_number(); }
  if (x == y) { return y; }
  if (magnitude_bits(x) == 0u) { return copysignf(from_bits(1u), y); }
  return bitcast<f32>(bitcast<i32>(x) + select(-1, 1, (x < y) != signbit(x)));
}

// Long division of the mantissas, which is exact. WGSL's own % is not.
fn fmodf(x: f32, y: f32) -> f32 {
  if (!isfinite(x) || isnan(y) || magnitude_bits(y) == 0u) { return not_a_number(); }
  if (magnitude_bits(x) < magnitude_bits(y)) { return x; }
  let divisor = (normal_bits(y) & 0x7fffff) | 0x800000;
  var rest = ((normal_bits(x) & 0x7fffff) | 0x800000) % divisor;
  for (var shifts = ilogbf(x) - ilogbf(y); shifts > 0; shifts -= 7) {
    rest = (rest << u32(min(shifts, 7))) % divisor;
  }
  return copysignf(ldexpf(f32(rest), ilogbf(y) - 23), x);
}

fn remainderf(x: f32, y: f32) -> f32 {
  let step = abs(y);
  var rest = fmodf(abs(x), 2.0 * step);
  if (rest > 0.5 * step) {
    rest = opaque(rest - step);
    if (rest >= 0.5 * step) { rest -= step; }
  }
  return select(rest, -rest, signbit(x));
}

fn hypotf(x: f32, y: f32) -> f32 {
  let larger = max(abs(x), abs(y));
  let shift = select(select(0, 90, larger < 1e-15), -70, larger > 1e18);
  let a = opaque(x * power_of_two(shift));
  let b = opaque(y * power_of_two(shift));
  return select(sqrt(a * a + b * b) * power_of_two(-shift), infinity(), isinf(x) || isinf(y));
}

// A 16-bit number is held as the float that it equals.
fn half_value(bits: u32) -> f32 {
  let rest = bits & 0x7fffu;
  let normal = bitcast<f32>((rest << 13u) + select(0x38000000u, 0x70000000u, rest >= 0x7c00u));
  return copysignf(select(normal, f32(rest) * 0x1p-24, rest < 0x400u), bitcast<f32>(bits << 16u));
}

fn half_bits(x: f32) -> u32 {
  let rest = magnitude_bits(x);
  var bits = min((rest - 0x38000000u + 0xfffu + ((rest >> 13u) & 1u)) >> 13u, 0x7c00u);
  if (rest < 0x38800000u) { bits = u32(round(abs(x) * 0x1p24)); }
  if (isnan(x)) { bits = 0x7c00u | max((rest >> 13u) & 0x3ffu, 1u); }
  return bits | ((bitcast<u32>(x) >> 16u) & 0x8000u);
}

fn bfloat16_value(bits: u32) -> f32 {
  return bitcast<f32>(bits << 16u);
}

fn bfloat16_bits(x: f32) -> u32 {
  let bits = bitcast<u32>(x);
  let kept = (bits >> 16u) | select(0u, 0x40u, (bits & 0x7f0000u) == 0u);
  return select((bits + 0x7fffu + ((bits >> 16u) & 1u)) >> 16u, kept, isnan(x));
}
