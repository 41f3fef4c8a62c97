// The geometry of an O-mesh: rings of cells, anticlockwise round a body. Arrays of points hold x, y pairs.
#pragma once

struct Mesh {
  int around, rings;

  __host__ __device__ int cells() const { return around * rings; }
  __host__ __device__ int nodes() const { return around * (rings + 1); }
  // Of a cell or of the node at its first corner. `i` wraps round.
  __host__ __device__ int index(int i, int j) const { return j * around + (i + around) % around; }
  // The faces of cell (i, j) that it shares with (i - 1, j) and with (i, j - 1).
  __host__ __device__ int side_face(int i, int j) const { return index(i, j); }
  __host__ __device__ int inner_face(int i, int j) const { return cells() + index(i, j); }
  __host__ __device__ int faces() const { return cells() + nodes(); }
};

__device__ inline double2 point(const double* points, int index) {
  return make_double2(points[2 * index], points[2 * index + 1]);
}

// Each normal is as long as its face, and points towards growing i or j.
__global__ void face_normals(Mesh mesh, const double* nodes, double* normals) {
  int f = blockIdx.x * blockDim.x + threadIdx.x;
  if (f >= mesh.faces()) return;
  bool side = f < mesh.cells();
  int node = side ? f : f - mesh.cells(), i = node % mesh.around, j = node / mesh.around;
  double2 from = point(nodes, side ? mesh.index(i, j + 1) : node);
  double2 to = point(nodes, side ? node : mesh.index(i + 1, j));
  normals[2 * f] = to.y - from.y;
  normals[2 * f + 1] = from.x - to.x;
}

__global__ void cell_volumes(Mesh mesh, const double* nodes, double* volumes) {
  int cell = blockIdx.x * blockDim.x + threadIdx.x;
  if (cell >= mesh.cells()) return;
  int i = cell % mesh.around, j = cell / mesh.around;
  double2 a = point(nodes, cell), b = point(nodes, mesh.index(i, j + 1));
  double2 c = point(nodes, mesh.index(i + 1, j + 1)), d = point(nodes, mesh.index(i + 1, j));
  volumes[cell] = 0.5 * ((c.x - a.x) * (d.y - b.y) - (c.y - a.y) * (d.x - b.x));
}
