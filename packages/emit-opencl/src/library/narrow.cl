// A 16-bit float, which is only stored and converted.
typedef ushort NARROW_bits;

static float float16_to_float(float16_bits bits) {
  const aliasing_ushort copy = bits;
  return vload_half(0, (const half*)&copy);
}

static float16_bits REAL_to_float16(REAL x) {
  aliasing_ushort bits;
  vstore_half_rte(x, 0, (half*)&bits);
  return bits;
}

static float bfloat16_to_float(bfloat16_bits bits) { return as_float((uint)bits << 16); }

static bfloat16_bits float_to_bfloat16(float x) {
  const uint bits = as_uint(x);
  return isnan(x) ? 0x7fff : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
}

// The last bit of the float remembers what was cut off, so that the two roundings are as one.
static bfloat16_bits double_to_bfloat16(double x) {
  const float cut = convert_float_rtz(x);
  return float_to_bfloat16(as_float(as_uint(cut) | (cut != x)));
}
