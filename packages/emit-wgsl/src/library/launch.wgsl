// The block's extents, which each pipeline sets.
override block_x: u32 = 1;
override block_y: u32 = 1;
override block_z: u32 = 1;

struct Launch {
  grid: vec3u,
  // Always 0, which the compiler cannot know.
  zero: u32,
  // A grid beyond the device's limit takes several dispatches.
  first_block: vec3u,
}

@group(0) @binding(0) var<uniform> launch: Launch;
