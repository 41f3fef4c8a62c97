// A mesh from its design variables, and two measures of it that add up to the objective.
#pragma once
#include "../common/device.cuh"
#include "../common/mesh.cu"

// The body that the mesh should fit: three lobes.
__host__ __device__ inline double body_radius(double angle) { return 1 + 0.25 * cos(3 * angle); }

// The design variables are the wall's nodes and the steps from each node to the next one out. A node thus takes the
// rest of its ray with it, which keeps the cells from folding.
__global__ void stack_rings(Mesh mesh, const double* steps, double* nodes) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= mesh.around) return;
  double x = 0, y = 0;
  for (int node = i; node < mesh.nodes(); node += mesh.around) {
    nodes[2 * node] = x += steps[2 * node];
    nodes[2 * node + 1] = y += steps[2 * node + 1];
  }
}

__global__ void wall_misfit(Mesh mesh, const double* nodes, double* objective) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= mesh.around) return;
  double2 p = point(nodes, mesh.index(i, 0));
  double gap = (hypot(p.x, p.y) - body_radius(atan2(p.y, p.x))) * mesh.rings;
  atomicAdd(objective, gap * gap / mesh.cells());
}

__global__ void volume_misfit(int cells, double wanted, const double* volumes, double* objective) {
  int cell = blockIdx.x * blockDim.x + threadIdx.x;
  if (cell >= cells) return;
  double excess = log(volumes[cell] / wanted);
  atomicAdd(objective, excess * excess / cells);
}

struct Fit {
  Mesh mesh;
  double wanted_volume;
  DeviceArray<double> nodes{size_t(2 * mesh.nodes())}, volumes{size_t(mesh.cells())};
};

inline void quality(Fit& fit, const double* input, double* output) {
  const Mesh mesh = fit.mesh;
  stack_rings<<<blocks_for(mesh.around), kBlock>>>(mesh, input, fit.nodes);
  wall_misfit<<<blocks_for(mesh.around), kBlock>>>(mesh, fit.nodes, output);
  cell_volumes<<<blocks_for(mesh.cells()), kBlock>>>(mesh, fit.nodes, fit.volumes);
  volume_misfit<<<blocks_for(mesh.cells()), kBlock>>>(mesh.cells(), fit.wanted_volume, fit.volumes, output);
}
