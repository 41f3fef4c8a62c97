fn lanes_with(key: u32) -> u32 {
  return 1u;
}

fn note_strays(lanes: u32) {}

fn report_strays() {}

fn require_together(lanes: u32) {}

fn are_all(lanes: u32) -> bool {
  return true;
}

fn any_lane(lanes: u32, condition: bool) -> bool {
  return condition;
}

fn highest(lanes: u32, value: i32) -> i32 {
  return value;
}

fn sum_over_lanes(lanes: u32, is_everyone: bool, value: f32) -> f32 {
  return value;
}

fn are_first_fours(lanes: u32) -> bool {
  return false;
}

fn sum_one_of_four(lanes: u32, a: f32, b: f32, c: f32, d: f32) -> f32 {
  return a;
}

fn ring_rank(ring: u32) -> i32 {
  return 0;
}

fn ring_next(ring: u32) -> i32 {
  return 0;
}

fn ring_pass(value: u32, next: i32) -> u32 {
  return value;
}

fn ring_pass_four(four: vec4f, next: u32) -> vec4f {
  return four;
}
