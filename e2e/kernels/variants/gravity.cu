// Softened gravity on n bodies from m others. Beside biot_savart: float, packed structs, and a guard for a stride.
__global__ void gravity(unsigned n, unsigned m, float softening, const float3* at, const float4* bodies,
                        float3* pull) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  float3 here = at[i];
  float3 total = make_float3(0.0f, 0.0f, 0.0f);
  for (unsigned j = 0; j < m; ++j) {
    float4 body = bodies[j];
    float dx = body.x - here.x, dy = body.y - here.y, dz = body.z - here.z;
    float inverse = rsqrtf(dx * dx + dy * dy + dz * dz + softening);
    float strength = body.w * inverse * inverse * inverse;
    total.x += strength * dx;
    total.y += strength * dy;
    total.z += strength * dz;
  }
  pull[i] = total;
}
