// WGSL has atomics only for integers, so this tries until no other thread has changed the sum in between.
fn add_to_ARRAY(index: i32, value: f32) -> f32 {
  var seen = atomicLoad(&CELL);
  if (magnitude_bits(value) == 0u) { return bitcast<f32>(seen); }
  loop {
    let attempt = atomicCompareExchangeWeak(&CELL, seen, bitcast<WORD>(bitcast<f32>(seen) + value));
    if (attempt.exchanged) { return bitcast<f32>(seen); }
    seen = attempt.old_value;
  }
}

// WGSL's own may fail for no reason.
fn compare_exchange_ARRAY(index: i32, expected: WORD, value: WORD) -> WORD {
  loop {
    let attempt = atomicCompareExchangeWeak(&CELL, expected, value);
    if (attempt.exchanged || attempt.old_value != expected) { return attempt.old_value; }
  }
}
