// The thread's place in its subgroup. A set of lanes is a word, with a bit for each lane of the thread's own 32.
var<private> own_lane: u32;

fn own_bit() -> u32 {
  return 1u << (own_lane % 32u);
}

fn ballot(condition: bool) -> u32 {
  let lanes = subgroupBallot(condition);
  return select(select(lanes.x, lanes.y, own_lane >= 32u), select(lanes.z, lanes.w, own_lane >= 96u), own_lane >= 64u);
}

// The place of the first of some lanes, or the thread's own if there are none.
fn first_of(lanes: u32) -> u32 {
  return select((own_lane & ~31u) + firstTrailingBit(lanes), own_lane, lanes == 0u);
}

// The lanes that are here together and have the same key.
fn lanes_with(key: u32) -> u32 {
  var lanes = own_bit();
  var rest = ballot(true);
  while (subgroupAny(rest != 0u)) {
    let same = rest & ballot(key == subgroupShuffle(key, first_of(rest)));
    lanes = select(lanes, same, (same & own_bit()) != 0u);
    rest &= ~same & (rest - 1u);
  }
  return lanes;
}

// The lanes that were not there when they should have been.
var<private> stray_lanes: u32;

fn note_strays(lanes: u32) {
  stray_lanes |= lanes & ~ballot(true);
}

fn report_strays() {
  if (stray_lanes != 0u) { atomicStore(&status[0], -1); }
}

// WGSL does not promise that lanes meet again after a branch. They do on known devices, and otherwise the launch fails.
fn require_together(lanes: u32) {
  note_strays(lanes);
  report_strays();
}

// naga has the built-in index only for blocks of one dimension. Counting gives it too, unless the subgroup has gaps.
fn find_own_lane() {
  own_lane = subgroupExclusiveAdd(1u);
  require_together(own_bit());
}

// Whether the lanes are all that are here.
fn are_all(lanes: u32) -> bool {
  let here = ballot(true);
  return subgroupAll(lanes == here && own_lane < 32u);
}

fn any_lane(lanes: u32, condition: bool) -> bool {
  return (ballot(condition) & lanes) != 0u;
}

fn highest(lanes: u32, value: i32) -> i32 {
  var most = value;
  var rest = lanes;
  while (subgroupAny(rest != 0u)) {
    most = max(most, subgroupShuffle(value, first_of(rest)));
    rest &= rest - 1u;
  }
  require_together(lanes);
  return most;
}

fn sum_over_lanes(lanes: u32, is_everyone: bool, value: f32) -> f32 {
  if (is_everyone) { return subgroupAdd(value); }
  var sum = 0.0;
  var rest = lanes;
  while (subgroupAny(rest != 0u)) {
    sum += select(0.0, subgroupShuffle(value, first_of(rest)), rest != 0u);
    rest &= rest - 1u;
  }
  return sum;
}

// Whether the lanes are the first 4, 8, 16 or 32.
fn are_first_fours(lanes: u32) -> bool {
  return lanes == 0xffffffffu || lanes == 0xffffu || lanes == 0xffu || lanes == 0xfu;
}

// For such lanes. Each gets the sum of one term, in turn. It keeps one of each pair and hands the other over, which saves shuffles.
fn sum_one_of_four(lanes: u32, a: f32, b: f32, c: f32, d: f32) -> f32 {
  let is_odd = (own_lane & 1u) != 0u;
  let is_upper = (own_lane & 2u) != 0u;
  let lower = select(a, b, is_odd) + subgroupShuffleXor(select(b, a, is_odd), 1u);
  let upper = select(c, d, is_odd) + subgroupShuffleXor(select(d, c, is_odd), 1u);
  var sum = select(lower, upper, is_upper) + subgroupShuffleXor(select(upper, lower, is_upper), 2u);
  sum += select(0.0, subgroupShuffleXor(sum, 4u), lanes > 0xfu);
  sum += select(0.0, subgroupShuffleXor(sum, 8u), lanes > 0xffu);
  return sum + select(0.0, subgroupShuffleXor(sum, 16u), lanes > 0xffffu);
}

fn ring_rank(ring: u32) -> i32 {
  return i32(countOneBits(ring & (own_bit() - 1u)));
}

fn ring_next(ring: u32) -> i32 {
  let above = ring & ~(2u * own_bit() - 1u);
  return i32(first_of(select(above, ring, above == 0u)));
}

fn ring_pass(value: u32, next: i32) -> u32 {
  return subgroupShuffle(value, u32(next));
}

fn ring_pass_four(four: vec4f, next: u32) -> vec4f {
  return subgroupShuffle(four, next);
}
