// WGSL has atomics only for integers. This takes the sum out, adds to it and puts it back, and then adds whatever
// another thread has put there in between. Unlike a comparison, that does not slow down when many threads try at once.
fn add_to_ARRAY(index: i32, value: f32) {
  var carried = bitcast<WORD>(value);
  while (magnitude_bits(bitcast<f32>(carried)) != 0u) {
    let sum = bitcast<f32>(atomicExchange(&CELL, 0)) + bitcast<f32>(carried);
    carried = atomicExchange(&CELL, bitcast<WORD>(sum));
  }
}

// WGSL has atomics only for integers, so this tries until no other thread has changed the sum in between.
fn fetch_add_ARRAY(index: i32, value: f32) -> f32 {
  var seen = atomicLoad(&CELL);
  loop {
    let attempt = atomicCompareExchangeWeak(&CELL, seen, bitcast<WORD>(bitcast<f32>(seen) + value));
    if (attempt.exchanged) { break; }
    seen = attempt.old_value;
  }
  return bitcast<f32>(seen);
}

// WGSL's own may fail for no reason.
fn compare_exchange_ARRAY(index: i32, expected: WORD, value: WORD) -> WORD {
  var attempt = atomicCompareExchangeWeak(&CELL, expected, value);
  while (!attempt.exchanged && attempt.old_value == expected) {
    attempt = atomicCompareExchangeWeak(&CELL, expected, value);
  }
  return attempt.old_value;
}
