// slope * adjoint, which is zero for a zero adjoint whatever the slope.
static REAL scale$(REAL slope, REAL adjoint) { return adjoint == 0 ? 0 : slope * adjoint; }

// a * b, where zero times infinity or NaN is zero.
static REAL times$(REAL a, REAL b) { return a == 0 || b == 0 ? 0 : a * b; }

// a / b, where zero over anything is zero. Several quotients can share the reciprocal, unless it overflows.
static REAL strictly_over$(REAL a, REAL b) {
  const REAL quotient = a * (1 / b);
  if (isfinite(quotient)) return quotient;
  return a == 0 ? 0 : a / b;
}

// The same, where anything over infinity is zero too.
static REAL over$(REAL a, REAL b) { return isinf(b) ? 0 : strictly_over$(a, b); }

// x, unless it is infinite: the derivative of a result that overflowed must not look like zero.
static REAL finite_or_nan$(REAL x) { return x + 0 * x; }

// A product that is rounded as in the primal, and never fused into a sum.
static REAL mul_rn$(REAL a, REAL b) {
  const volatile REAL product = a * b;
  return product;
}

// a / b, and 1 / b beside it.
static REAL divide$(REAL a, REAL b, REAL* inverse) {
  *inverse = 1 / b;
  return a / b;
}

// How far to advance before the next checkpoint, so that reversing the runs replays the fewest (Griewank's
// binomial schedule). reach is the most runs that these slots can reverse with this many replays of each.
static int checkpoint_gap(int runs, int free_slots) {
  if (free_slots == 0) return runs - 1;
  if (runs <= free_slots + 2) return 1;
  long replays = 0, reach = 1;
  while (reach * (free_slots + replays + 2) < runs * (replays + 1)) {
    reach = reach * (free_slots + replays + 2) / (replays + 1);
    replays++;
  }
  return (int)min(reach, runs - reach * (free_slots + 1) / (free_slots + 1 + replays));
}

// A running product with its exponent and its zero factors kept apart, so that every factor can be taken out again.
typedef struct { REAL mantissa; int exponent, zeros; } Product_REAL;

static Product_REAL product_mul$(Product_REAL product, REAL factor) {
  if (factor == 0) return product.zeros++, product;
  int own, joint;
  product.mantissa = frexp(product.mantissa * frexp(factor, &own), &joint);
  product.exponent += joint + own;
  return product;
}

static Product_REAL product_div$(Product_REAL product, REAL factor) {
  if (factor == 0) return product.zeros--, product;
  int own, joint;
  product.mantissa = frexp(product.mantissa / frexp(factor, &own), &joint);
  product.exponent += joint - own;
  return product;
}

static Product_REAL product_of$(REAL value) { return product_mul$((Product_REAL){1, 0, 0}, value); }

static REAL product_value$(Product_REAL product) {
  return product.zeros > 0 ? 0 : ldexp(product.mantissa, product.exponent);
}

// The position of the lowest bit that is set, from 1, or 0 if there is none.
static int first_bit_WORD(WORD bits) { return 8 * (int)sizeof bits - (int)clz(bits & -bits); }

static WORD reverse_bits_WORD(WORD bits) {
  WORD reversed = 0;
  for (uint i = 0; i < 8 * sizeof bits; i++) reversed = reversed << 1 | (bits >> i & 1);
  return reversed;
}

// x. Without this, PoCL would keep only one thread's x across a barrier.
static SCALAR per_thread_SCALAR(SCALAR x) {
  volatile SCALAR copies[2];
  copies[get_local_id(0) % 2] = x;
  return copies[get_local_id(0) % 2];
}

// For memory that a cast lets the kernel reach as several types.
typedef SCALAR __attribute__((may_alias)) aliasing_SCALAR;
