struct Water {
  float depth, east, north;
};

__device__ inline Water flux_of(const Water& w, float2 n, float& speed) {
  float across = (w.east * n.x + w.north * n.y) / w.depth;
  float pressure = 4.905f * w.depth * w.depth;
  speed = fabsf(across) + sqrtf(9.81f * w.depth);
  return {w.depth * across, w.east * across + pressure * n.x, w.north * across + pressure * n.y};
}

// Rusanov's flux through each edge, scattered to its two cells. Beside roe_flux: float, structs, an array per field.
__global__ void shallow_water(int edges, int cells, const int2* ends, const float2* normal, const float* state,
                              float* change) {
  int e = blockIdx.x * blockDim.x + threadIdx.x;
  if (e >= edges) return;
  int from = ends[e].x, to = ends[e].y;
  float length = sqrtf(normal[e].x * normal[e].x + normal[e].y * normal[e].y);
  float2 n = make_float2(normal[e].x / length, normal[e].y / length);
  Water a = {state[from], state[cells + from], state[2 * cells + from]};
  Water b = {state[to], state[cells + to], state[2 * cells + to]};
  float speed_a, speed_b;
  Water fa = flux_of(a, n, speed_a), fb = flux_of(b, n, speed_b);
  float speed = fmaxf(speed_a, speed_b);
  float flux[3] = {fa.depth + fb.depth - speed * (b.depth - a.depth), fa.east + fb.east - speed * (b.east - a.east),
                   fa.north + fb.north - speed * (b.north - a.north)};
  for (int k = 0; k < 3; k++) {
    atomicAdd(change + k * cells + from, -0.5f * length * flux[k]);
    atomicAdd(change + k * cells + to, 0.5f * length * flux[k]);
  }
}
