static REAL atomic_add_SPACE_REAL(volatile __SPACE REAL* address, REAL value) {
  volatile __SPACE aliasing_BITS* word = (volatile __SPACE aliasing_BITS*)address;
  BITS old, found = *word;
  do {
    old = found;
    found = ATOMIC_cmpxchg(word, old, as_BITS(as_REAL(old) + value));
  } while (found != old);
  return as_REAL(old);
}

static REAL atomic_exchange_SPACE_REAL(volatile __SPACE REAL* address, REAL value) {
  return as_REAL(ATOMIC_xchg((volatile __SPACE BITS*)address, as_BITS(value)));
}

// Swaps one half of a word, if that holds what is expected, and gives what it held.
static ushort atomic_swap_SPACE_ushort(volatile __SPACE ushort* address, ushort expected, ushort value) {
  const uint half_word = (size_t)address / 2 % 2, shift = 16 * half_word;
  volatile __SPACE aliasing_uint* word = (volatile __SPACE aliasing_uint*)(address - half_word);
  uint old, found = *word;
  do {
    old = found;
    if ((ushort)(old >> shift) != expected) break;
    found = atomic_cmpxchg(word, old, old ^ (uint)(expected ^ value) << shift);
  } while (found != old);
  return old >> shift;
}

static NARROW_bits atomic_add_SPACE_NARROW_bits(volatile __SPACE NARROW_bits* address, NARROW_bits value) {
  ushort old, found = *address;
  do {
    old = found;
    found = atomic_swap_SPACE_ushort(address, old, float_to_NARROW(NARROW_to_float(old) + NARROW_to_float(value)));
  } while (found != old);
  return old;
}

static NARROW_bits atomic_exchange_SPACE_NARROW_bits(volatile __SPACE NARROW_bits* address, NARROW_bits value) {
  ushort old, found = *address;
  do {
    old = found;
    found = atomic_swap_SPACE_ushort(address, old, value);
  } while (found != old);
  return old;
}

// Counts from 0 to the limit, and starts again.
static uint atomic_increment_SPACE_uint(volatile __SPACE uint* address, uint limit) {
  uint old, found = *address;
  do {
    old = found;
    found = atomic_cmpxchg(address, old, old >= limit ? 0 : old + 1);
  } while (found != old);
  return old;
}

// Counts from the limit to 0, and starts again.
static uint atomic_decrement_SPACE_uint(volatile __SPACE uint* address, uint limit) {
  uint old, found = *address;
  do {
    old = found;
    found = atomic_cmpxchg(address, old, old == 0 || old > limit ? limit : old - 1);
  } while (found != old);
  return old;
}
