// The flow round a NACA 0012, on a mesh that is generated here.
#pragma once
#include "equations.cu"
#include "equations.ad.cuh"

#include "../common/steady.cuh"

// Half the thickness of a NACA 0012 with a closed trailing edge.
inline double naca0012(double x) {
  return 0.6 * (0.2969 * sqrt(x) + x * (-0.126 + x * (-0.3516 + x * (0.2843 - 0.1036 * x))));
}

// Maps circles and rays to a Joukowski airfoil's orthogonal mesh, about 50 chords in radius, and then moves each ray
// up or down so that it starts on the NACA 0012.
inline Vector generate_mesh(Mesh mesh) {
  const double offset = 0.1, nose = -(1 + 2 * offset) - 1 / (1 + 2 * offset), chord = 2 - nose;
  Vector nodes(2 * mesh.nodes());
  for (int i = 0; i < mesh.around; i++) {
    double angle = 2 * M_PI * i / mesh.around, rise = 0;
    for (int j = 0; j <= mesh.rings; j++) {
      double radius = (1 + offset) * pow(180, expm1(2.5 * j / mesh.rings) / expm1(2.5));
      double a = radius * cos(angle) - offset, b = radius * sin(angle), square = a * a + b * b;
      double x = (a + a / square - nose) / chord, y = (b - b / square) / chord;
      if (j == 0) x = fmin(fmax(x, 0), 1), rise = copysign(naca0012(x), b) - y;
      nodes[2 * mesh.index(i, j)] = x;
      nodes[2 * mesh.index(i, j) + 1] = y + rise;
    }
  }
  return nodes;
}

// A cell's residual depends on two cells each way along both mesh lines.
inline Graph stencils(Mesh mesh) {
  Graph graph(mesh.cells());
  for (int cell = 0; cell < mesh.cells(); cell++) {
    int i = cell % mesh.around, j = cell / mesh.around;
    for (int k = -2; k <= 2; k++) {
      graph[cell].push_back(mesh.index(i + k, j));
      if (k != 0 && j + k >= 0 && j + k < mesh.rings) graph[cell].push_back(mesh.index(i, j + k));
    }
  }
  return graph;
}

inline Gas free_stream(double mach, double degrees) {
  return {1, mach * cos(degrees * M_PI / 180), mach * sin(degrees * M_PI / 180), 1 / kGamma};
}

inline Flow flow_for(Mesh mesh, Gas stream, bool has_target) {
  return {mesh, stream, has_target, DeviceArray<double>(generate_mesh(mesh))};
}

inline Map map_of(Flow& flow) {
  int unknowns = 4 * flow.mesh.cells();
  return {unknowns + kBumps, unknowns + (flow.has_target ? 1 : 2), flow, WITH_COMPANIONS(equations)};
}

// The steady flow round the NACA 0012 itself.
inline Steady<4> solve(const Flow& flow, Map& map) {
  const Mesh mesh = flow.mesh;
  const Gas stream = flow.stream;
  Vector uniform;
  for (int cell = 0; cell < mesh.cells(); cell++)
    uniform.insert(uniform.end(), {stream.rho, stream.rho * stream.u, stream.rho * stream.v, energy(stream)});
  Steady<4> steady(map, stencils(mesh), uniform, Vector(kBumps));
  printf("Solving on %d x %d cells, with a Jacobian of %d colours\n", mesh.around, mesh.rings, steady.colour_count());
  steady.march();
  return steady;
}
