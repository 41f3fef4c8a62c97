@group(0) @binding(2) var<storage, read_write> zeros: array<vec4u>;

@compute @workgroup_size(256)
fn empty_cache(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) grid: vec3u) {
  for (var i = id.x; i < arrayLength(&zeros); i += 256 * grid.x) {
    if (any(zeros[i] != vec4u())) { zeros[i].x = 0; }
  }
}
