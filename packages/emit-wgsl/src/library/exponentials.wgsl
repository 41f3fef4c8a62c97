// WGSL promises its exp and exp2 an accuracy that falls with |x|, so only a fraction is left to them.
fn scaled_exp2(fraction: f32, whole: f32) -> f32 {
  return times_power_of_two(exp2(fraction), i32(whole));
}

// x within limits at which the result has long overflowed or vanished. A NaN stays.
fn limited(x: f32, limit: f32) -> f32 {
  return select(clamp(x, -limit, limit), x, isnan(x));
}

fn exp2f(x: f32) -> f32 {
  let whole = round(limited(x, 160.0));
  return scaled_exp2(limited(x, 160.0) - whole, whole);
}

fn expf(x: f32) -> f32 {
  let a = limited(x, 110.0);
  let whole = round(a * 1.442695);
  let rest = opaque(a - whole * 0.693359375) + whole * 2.1219444e-4;
  return scaled_exp2(rest * 1.442695, whole);
}

fn exp10f(x: f32) -> f32 {
  let a = limited(x, 48.0);
  let whole = round(a * 3.321928);
  let rest = opaque(a - whole * 0.30078125) - whole * 2.4874566e-4;
  return scaled_exp2(rest * 3.321928, whole);
}

fn expm1f(x: f32) -> f32 {
  let tail = 1.0 / 120.0 + x * (1.0 / 720.0 + x * (1.0 / 5040.0 + x * (1.0 / 40320.0 + x * (1.0 / 362880.0))));
  let series = x + x * x * (0.5 + x * (1.0 / 6.0 + x * (1.0 / 24.0 + x * tail)));
  return copysignf(select(expf(x) - 1.0, series, abs(x) < 0.7), x);
}

// log(1 + x) for x from -0.3 to 0.42, by the series of 2 atanh(s). WGSL's own log has only an absolute bound there.
fn log_near_one(x: f32) -> f32 {
  let s = x / (2.0 + x);
  let u = s * s;
  return x - s * (x - u * (2.0 / 3.0 + u * (2.0 / 5.0 + u * (2.0 / 7.0 + u * (2.0 / 9.0)))));
}

// The e and the log(m) for which |x| = m * 2^e, with m near 1.
fn log_parts(x: f32) -> vec2f {
  let exponent = (normal_bits(x) - 0x3f3504f3) >> 23u;
  return vec2f(f32(exponent), log_near_one(opaque(bitcast<f32>(normal_bits(x) - (exponent << 23u)) - 1.0)));
}

// A logarithm of x, given what it is if x is positive and finite.
fn any_log(x: f32, usual: f32) -> f32 {
  let other = select(select(x, not_a_number(), signbit(x)), -infinity(), magnitude_bits(x) == 0u);
  return select(other, usual, bitcast<u32>(x) - 1u < 0x7f7fffffu);
}

fn logf(x: f32) -> f32 {
  return any_log(x, dot(log_parts(x), vec2f(0.6931472, 1.0)));
}

fn log2f(x: f32) -> f32 {
  return any_log(x, dot(log_parts(x), vec2f(1.0, 1.442695)));
}

fn log10f(x: f32) -> f32 {
  return any_log(x, dot(log_parts(x), vec2f(0.30103, 0.4342945)));
}

fn log1pf(x: f32) -> f32 {
  return copysignf(select(logf(1.0 + x), log_near_one(x), x > -0.3 && x < 0.42), x);
}

// x^y for x >= 0. The exponent of x times the upper half of y is exact, so the error does not grow with the result.
fn power_of_magnitude(x: f32, y: f32) -> f32 {
  let rough = y * log2f(x);
  if (isnan(rough) || abs(rough) > 160.0) { return exp2f(rough); }
  let parts = log_parts(x);
  let upper = bitcast<f32>(bitcast<u32>(y) & 0xfffff000u);
  let whole = round(rough);
  return scaled_exp2(opaque(upper * parts.x - whole) + opaque(y - upper) * parts.x + y * parts.y * 1.442695, whole);
}

fn powf(x: f32, y: f32) -> f32 {
  if (magnitude_bits(y) == 0u || bitcast<u32>(x) == 0x3f800000u) { return 1.0; }
  if (isnan(x) || isnan(y)) { return not_a_number(); }
  let is_whole = y == floor(y);
  if (is_whole && y > 0.0 && y <= 8.0) {
    let square = x * x;
    let n = i32(y);
    let fourth = square * square;
    return select(1.0, x, (n & 1) != 0) * select(1.0, square, (n & 2) != 0) * select(1.0, fourth, n >= 4) * select(1.0, fourth, n == 8);
  }
  if (x < 0.0 && isfinite(x) && !is_whole) { return not_a_number(); }
  let size = select(power_of_magnitude(abs(x), y), 1.0, x == -1.0);
  return select(size, copysignf(size, x), is_whole && y * 0.5 != floor(y * 0.5));
}

fn cbrtf(x: f32) -> f32 {
  let rough = copysignf(exp2f(log2f(abs(x)) / 3.0), x);
  return select(x, rough + (x / opaque(rough * rough) - rough) / 3.0, isfinite(x) && !vanishes(x));
}

// e^x / 2, for an x at which e^x alone may overflow.
fn half_exp(x: f32) -> f32 {
  let root = expf(0.5 * x);
  return opaque(0.5 * root) * root;
}

fn sinhf(x: f32) -> f32 {
  let e = expm1f(abs(x));
  return copysignf(select(0.5 * (e + e / (e + 1.0)), half_exp(abs(x)), abs(x) > 80.0), x);
}

fn coshf(x: f32) -> f32 {
  let e = expf(abs(x));
  return select(0.5 * (e + 1.0 / e), half_exp(abs(x)), abs(x) > 80.0);
}

fn tanhf(x: f32) -> f32 {
  let e = expm1f(2.0 * abs(x));
  return copysignf(select(e / (e + 2.0), 1.0, abs(x) > 9.0), x);
}

fn asinhf(x: f32) -> f32 {
  let a = abs(x);
  return copysignf(select(log1pf(a + a * a / (1.0 + sqrt(1.0 + a * a))), logf(a) + 0.6931472, a > 1e9), x);
}

fn acoshf(x: f32) -> f32 {
  let t = opaque(x - 1.0);
  return select(select(log1pf(t + sqrt(t * (t + 2.0))), logf(x) + 0.6931472, x > 1e9), not_a_number(), x < 1.0);
}

fn atanhf(x: f32) -> f32 {
  if (abs(x) > 1.0) { return not_a_number(); }
  return copysignf(0.5 * log1pf(2.0 * abs(x) / (1.0 - abs(x))), x);
}
