// The derivative of lgamma: reflect, step up to x >= 10, then sum the asymptotic series.
static REAL digamma$(REAL x) {
  REAL sum = 0;
  if (x < 0) {
    sum = -3.141592653589793$ / tanpi(x - rint(x));
    x = 1 - x;
  }
  for (; x < 10; x += 1) sum -= 1 / x;
  const REAL u = 1 / (x * x);
  const REAL tail = 1.0$ / 240 - u * (1.0$ / 132 - u * (691.0$ / 32760 - u / 12));
  return sum + log(x) - 0.5$ / x - u * (1.0$ / 12 - u * (1.0$ / 120 - u * (1.0$ / 252 - u * tail)));
}

// The derivative of digamma, by the same steps.
static REAL trigamma$(REAL x) {
  REAL reflected = 0, direction = 1, sum = 0;
  if (x < 0) {
    const REAL ratio = 3.141592653589793$ / sinpi(x - rint(x));
    reflected = ratio * ratio;
    direction = -1;
    x = 1 - x;
  }
  for (; x < 16; x += 1) sum += 1 / (x * x);
  const REAL u = 1 / (x * x);
  const REAL tail = 1.0$ / 30 - u * (5.0$ / 66 - u * (691.0$ / 2730));
  sum += u / 2 + (1 + u * (1.0$ / 6 - u * (1.0$ / 30 - u * (1.0$ / 42 - u * tail)))) / x;
  return reflected + direction * sum;
}

// The x >= 0 with erf(x) = p and erfc(x) = q, by Newton's method on whichever is better conditioned.
static REAL invert_erf$(REAL p, REAL q) {
  if (!(q > 0)) return q == 0 ? INFINITY : NAN;
  REAL x = p < 0.5$ ? p : sqrt(-log(q));
  for (int i = 0; i < 7; i++) {
    const REAL slope = 1.1283791670955126$ * exp(-x * x);
    const REAL change = p < 0.5$ ? (p - erf(x)) / slope : log(erfc(x) / q) * (erfc(x) / slope);
    if (isfinite(change)) x += change;
  }
  return x;
}

static REAL erfinv$(REAL x) { return copysign(invert_erf$(fabs(x), 1 - fabs(x)), x); }

static REAL erfcinv$(REAL x) { return x > 1 ? -invert_erf$(x - 1, 2 - x) : invert_erf$(1 - x, x); }

static REAL normcdfinv$(REAL x) { return -1.4142135623730951$ * erfcinv$(2 * x); }
