// An angle as a whole number of quarter turns, and a rest within pi/4. WGSL's own sin and cos may be off by 5e-4.
struct Angle {
  quarters: u32,
  rest: f32,
}

// Multiplies the mantissa by the 96 bits of 2/pi that matter at its exponent (Payne and Hanek).
fn reduce_large_angle(x: f32) -> Angle {
  var words = array(0u, 0xa2f9836eu, 0x4e441529u, 0xfc2757d1u, 0xf534ddc0u, 0xdb629599u, 0x3c439041u, 0xfe5163abu);
  let start = (magnitude_bits(x) >> 23u) - 120u;
  let i = start / 32u;
  let upper = vec3u(words[i], words[i + 1u], words[i + 2u]) << vec3u(start % 32u);
  let bits = upper | ((vec3u(words[i + 1u], words[i + 2u], words[i + 3u]) >> vec3u(1u)) >> vec3u(31u - start % 32u));
  let mantissa = (bitcast<u32>(x) & 0x7fffffu) | 0x800000u;
  let turns = add64(mul64(vec2u(mantissa, 0u), bits.yx), vec2u(high_product(mantissa, bits.z), 0u));
  let fraction = f32(bitcast<i32>((turns.y << 2u) | (turns.x >> 30u))) * 0x1p-32 + f32(turns.x << 2u) * 0x1p-64;
  return Angle((turns.y + 0x20000000u) >> 30u, select(not_a_number(), fraction * 1.5707964, isfinite(x)));
}

// The angle |x|. The first parts of pi/2 are short, so that their multiples are exact.
fn reduce_angle(x: f32) -> Angle {
  if (magnitude_bits(x) > 0x46000000u) { return reduce_large_angle(x); }
  let n = round(abs(x) * 0.63661975);
  let rough = opaque(opaque(abs(x) - n * 0x1.92p0) - n * 0x1.fb4p-12);
  return Angle(u32(n), opaque(rough - n * 0x1.444p-24) - n * 2.563344e-12);
}

// The angle |x| * pi.
fn reduce_half_turns(x: f32) -> Angle {
  let turn = opaque(abs(x) - 2.0 * floor(0.5 * abs(x)));
  let n = round(2.0 * turn);
  return Angle(u32(n), opaque(turn - 0.5 * n) * 3.1415927);
}

// The sine of the angle, after some more quarter turns.
fn sine_of(angle: Angle, more: u32) -> f32 {
  let r = angle.rest;
  let u = r * r;
  let sine = r + r * u * (-1.0 / 6.0 + u * (1.0 / 120.0 + u * (-1.0 / 5040.0 + u * (1.0 / 362880.0))));
  let cosine = 1.0 + u * (-0.5 + u * (1.0 / 24.0 + u * (-1.0 / 720.0 + u * (1.0 / 40320.0))));
  let size = select(sine, cosine, ((angle.quarters + more) & 1u) != 0u);
  return select(size, -size, ((angle.quarters + more) & 2u) != 0u);
}

fn sinf(x: f32) -> f32 {
  return sine_of(reduce_angle(x), 2u * u32(signbit(x)));
}

fn cosf(x: f32) -> f32 {
  return sine_of(reduce_angle(x), 1u);
}

fn tanf(x: f32) -> f32 {
  let angle = reduce_angle(x);
  return sine_of(angle, 2u * u32(signbit(x))) / sine_of(angle, 1u);
}

fn sinpif(x: f32) -> f32 {
  return sine_of(reduce_half_turns(x), 2u * u32(signbit(x)));
}

fn cospif(x: f32) -> f32 {
  return sine_of(reduce_half_turns(x), 1u);
}

// The arc tangent of a number from 0 to 1. WGSL's own may be off by 4096 units in the last place.
fn atan_up_to_one(x: f32) -> f32 {
  let t = select(x, (x - 1.0) / (x + 1.0), x > 0.41421357);
  let u = t * t;
  let tail = 1.0 / 9.0 - u * (1.0 / 11.0 - u * (1.0 / 13.0 - u * (1.0 / 15.0 - u * (1.0 / 17.0))));
  return select(0.0, 0.7853982, x > 0.41421357) + (t - t * u * (1.0 / 3.0 - u * (1.0 / 5.0 - u * (1.0 / 7.0 - u * tail))));
}

fn atan2f(y: f32, x: f32) -> f32 {
  let larger = max(abs(x), abs(y));
  let shrink = select(1.0, 0.25, larger > 1e37);
  let ratio = strictly_over(min(abs(x), abs(y)) * shrink, opaque(larger * shrink));
  let flat = atan_up_to_one(select(ratio, 1.0, isinf(x) && isinf(y)));
  let acute = opaque(select(flat, 1.5707964 - flat, abs(y) > abs(x)));
  return select(copysignf(select(acute, 3.1415927 - acute, signbit(x)), y), not_a_number(), isnan(x) || isnan(y));
}

fn atanf(x: f32) -> f32 {
  return atan2f(x, 1.0);
}

fn asinf(x: f32) -> f32 {
  return atan2f(x, sqrt(opaque(1.0 - x) * (1.0 + x)));
}

fn acosf(x: f32) -> f32 {
  return atan2f(sqrt(opaque(1.0 - x) * (1.0 + x)), x);
}
