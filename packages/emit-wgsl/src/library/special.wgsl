// erfcx(x) for x >= 0. The polynomial is a Chebyshev fit to (1 + 2x) erfcx(x).
fn erfcx_of_magnitude(x: f32) -> f32 {
  let t = select((x - 2.0) / (x + 2.0), 1.0, x > 1e9);
  let tail = 0.00868915966 + t * (0.00121741059 + t * (-0.00139570695 + t * (-0.000357920448 + t * (0.000160803582 + t * 6.33694583e-5))));
  let fit = 1.27697839 + t * (-0.0927637628 + t * (-0.166031096 + t * (0.164049454 + t * (-0.0542119585 + t * (-0.00801896308 + t * tail)))));
  return 0.5 * fit / (0.5 + x);
}

// e^(sign * x * x). The square of the upper half of x is exact.
fn exp_of_square(x: f32, sign: f32) -> f32 {
  let a = limited(x, 11.0);
  let upper = bitcast<f32>(bitcast<u32>(a) & 0xfffff000u);
  return expf(sign * upper * upper) * expf(sign * opaque(a - upper) * (a + upper));
}

fn erfcxf(x: f32) -> f32 {
  let tail = erfcx_of_magnitude(abs(x));
  return select(tail, 2.0 * exp_of_square(x, 1.0) - tail, x < 0.0);
}

fn erfcf(x: f32) -> f32 {
  let tail = erfcx_of_magnitude(abs(x)) * exp_of_square(x, -1.0);
  return select(tail, 2.0 - tail, x < 0.0);
}

fn erff(x: f32) -> f32 {
  let u = x * x;
  let tail = 1.0 / 1320.0 - u * (1.0 / 9360.0 - u * (1.0 / 75600.0 - u * (1.0 / 685440.0 - u * (1.0 / 6894720.0))));
  let series = 1.0 - u * (1.0 / 3.0 - u * (1.0 / 10.0 - u * (1.0 / 42.0 - u * (1.0 / 216.0 - u * tail))));
  return select(copysignf(1.0 - erfcf(abs(x)), x), 1.1283792 * x * series, u < 1.0);
}

// Newton's method, for |y| up to 1/2.
fn erfinv_near_zero(y: f32) -> f32 {
  var x = 0.88622695 * y;
  for (var i = 0; i < 3; i++) { x -= (erff(x) - y) * 0.88622695 * expf(x * x); }
  return x;
}

// Newton's method on the logarithm, for y up to 1/2.
fn erfcinv_of_tail(y: f32) -> f32 {
  let goal = logf(y);
  var x = sqrt(-goal);
  for (var i = 0; i < 4; i++) {
    let scaled = erfcx_of_magnitude(x);
    x += (logf(scaled) - x * x - goal) * scaled * 0.88622695;
  }
  return select(x, infinity(), magnitude_bits(y) == 0u);
}

fn erfinvf(y: f32) -> f32 {
  if (abs(y) <= 0.5) { return erfinv_near_zero(y); }
  return copysignf(erfcinv_of_tail(1.0 - abs(y)), y);
}

fn erfcinvf(y: f32) -> f32 {
  if (y < 0.5) { return erfcinv_of_tail(y); }
  return erfinvf(opaque(1.0 - y));
}

fn normcdfinvf(p: f32) -> f32 {
  return -1.4142135 * erfcinvf(2.0 * p);
}

// Steps to 1 <= x <= 2, where a polynomial fits the reciprocal.
fn gamma_of_magnitude(start: f32) -> f32 {
  var x = limited(start, 36.0);
  var product = select(1.0, 1.0 / x, x < 1.0);
  var t = x - 0.5;
  if (x >= 1.0) {
    for (; x > 2.0; x -= 1.0) { product *= x - 1.0; }
    t = x - 1.5;
  }
  let tail = 0.0509671858 + t * (-0.0421704932 + t * (0.00660927177 + t * (0.00220345136 - t * 0.0010943353)));
  return product / (1.12837917 + t * (-0.0411745462 + t * (-0.526654446 + t * (0.175103084 + t * tail))));
}

fn tgammaf(x: f32) -> f32 {
  if (x >= 0.0) { return gamma_of_magnitude(x); }
  return select(opaque(3.1415927 / sinpif(x)) / opaque(-x * gamma_of_magnitude(-x)), not_a_number(), x == floor(x));
}

fn lgammaf(x: f32) -> f32 {
  let a = abs(x);
  let u = 1.0 / (a * a);
  var size = (a - 0.5) * opaque(logf(a) - 1.0) + 0.41893855 + (1.0 / 12.0 - u * (1.0 / 360.0 - u * (1.0 / 1260.0))) / a;
  if (a < 8.0) { size = logf(gamma_of_magnitude(a)); }
  let reflected = 1.1447299 - logf(a) - logf(abs(sinpif(x))) - size;
  return select(select(size, reflected, x < 0.0), infinity(), isinf(x));
}

// The derivative of lgamma: reflect, step up to x >= 10, then sum the asymptotic series.
fn digamma(start: f32) -> f32 {
  var x = select(start, 1.0 - start, start < 0.0);
  var sum = select(0.0, -3.1415927 * cospif(start) / sinpif(start), start < 0.0);
  for (; x < 10.0; x += 1.0) { sum -= 1.0 / x; }
  let u = 1.0 / (x * x);
  return sum + logf(x) - 0.5 / x - u * (1.0 / 12.0 - u * (1.0 / 120.0 - u * (1.0 / 252.0)));
}

// The derivative of digamma, by the same steps.
fn trigamma(start: f32) -> f32 {
  var x = select(start, 1.0 - start, start < 0.0);
  var sum = 0.0;
  for (; x < 10.0; x += 1.0) { sum += 1.0 / (x * x); }
  let u = 1.0 / (x * x);
  sum += 0.5 * u + (1.0 + u * (1.0 / 6.0 - u * (1.0 / 30.0 - u * (1.0 / 42.0)))) / x;
  let ratio = 3.1415927 / sinpif(start);
  return select(sum, ratio * ratio - sum, start < 0.0);
}
