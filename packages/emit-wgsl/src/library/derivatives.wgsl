// Zero, or so near it that the device may take it for zero.
fn vanishes(x: f32) -> bool {
  return (bitcast<u32>(x) & 0x7f800000u) == 0u;
}

// slope * adjoint, which is zero for a zero adjoint whatever the slope.
fn scale(slope: f32, adjoint: f32) -> f32 {
  return select(slope * adjoint, 0.0, vanishes(adjoint));
}

// a * b, where zero times infinity or NaN is zero.
fn times(a: f32, b: f32) -> f32 {
  return select(a * b, 0.0, vanishes(a) || vanishes(b));
}

// a / b, where zero over anything is zero.
fn strictly_over(a: f32, b: f32) -> f32 {
  return select(a / opaque(b), 0.0, vanishes(a));
}

// a / b, where zero over anything is zero, and so is anything over infinity.
fn over(a: f32, b: f32) -> f32 {
  return select(strictly_over(a, b), 0.0, isinf(b));
}

// x, unless it is infinite: the derivative of a result that overflowed must not look like zero.
fn finite_or_nan(x: f32) -> f32 {
  return select(not_a_number(), x, isfinite(x));
}

// Takes a sum of magnitudes, in which a compiler can cancel no infinity against another.
fn all_finite(total: f32) -> bool {
  return isfinite(opaque(total));
}

// A product that is rounded as in the primal, and never fused into a sum.
fn mul_rn(a: f32, b: f32) -> f32 {
  return opaque(a * b);
}

// How far to advance before the next checkpoint, so that reversing the runs replays the fewest (Griewank's
// binomial schedule). reach is the most runs that these slots can reverse with this many replays of each.
// Floats may miss the best gap, but any gap within the runs is right.
fn checkpoint_gap(runs: i32, free_slots: i32) -> i32 {
  if (free_slots <= 0) { return runs - 1; }
  if (runs <= free_slots + 2) { return 1; }
  let slots = f32(free_slots);
  var replays = 0.0;
  var reach = 1.0;
  while (reach * (slots + replays + 2.0) < f32(runs) * (replays + 1.0)) {
    reach = round(reach * (slots + replays + 2.0) / (replays + 1.0));
    replays += 1.0;
  }
  let rest = f32(runs) - round(reach * (slots + 1.0) / (slots + 1.0 + replays));
  return clamp(i32(min(reach, rest)), 1, runs - 1);
}

// A running product with its exponent and its zero factors kept apart, so that every factor can be taken out again.
struct Product {
  mantissa: f32,
  exponent: i32,
  zeros: i32,
}

fn product_mul(product: Product, factor: f32) -> Product {
  if (vanishes(factor)) { return Product(product.mantissa, product.exponent, product.zeros + 1); }
  let parts = frexp(factor);
  return normal_product(product.mantissa * select(factor, parts.fract, isfinite(factor)), product.exponent + parts.exp, product.zeros);
}

fn product_div(product: Product, factor: f32) -> Product {
  if (vanishes(factor)) { return Product(product.mantissa, product.exponent, product.zeros - 1); }
  let parts = frexp(factor);
  return normal_product(product.mantissa / select(factor, parts.fract, isfinite(factor)), product.exponent - parts.exp, product.zeros);
}

fn normal_product(mantissa: f32, exponent: i32, zeros: i32) -> Product {
  let parts = frexp(mantissa);
  return Product(select(mantissa, parts.fract, isfinite(mantissa)), exponent + parts.exp, zeros);
}

fn product_of(value: f32) -> Product {
  return product_mul(Product(1.0, 0, 0), value);
}

fn product_value(product: Product) -> f32 {
  return select(ldexpf(product.mantissa, product.exponent), 0.0, product.zeros > 0);
}

fn select_product(otherwise: Product, chosen: Product, condition: bool) -> Product {
  if (condition) { return chosen; }
  return otherwise;
}
