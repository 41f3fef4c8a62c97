// Moves every node of an annulus until it fits round a three-lobed body and all its cells have the same volume.
#include "quality.cu"
#include "quality.ad.cuh"

#include "../common/verify.cuh"

constexpr double kOuterRadius = 2.5;

Vector annulus(Mesh mesh) {
  Vector steps;
  for (int j = 0; j <= mesh.rings; j++) {
    for (int i = 0; i < mesh.around; i++) {
      double length = j == 0 ? 1 : (kOuterRadius - 1) / mesh.rings, angle = 2 * M_PI * i / mesh.around;
      steps.insert(steps.end(), {length * cos(angle), length * sin(angle)});
    }
  }
  return steps;
}

// The sine of the sharpest or flattest corner of any cell. It is negative if the mesh is tangled.
double worst_corner(Mesh mesh, const Vector& nodes) {
  double worst = 1;
  for (int cell = 0; cell < mesh.cells(); cell++) {
    int i = cell % mesh.around, j = cell / mesh.around;
    int corners[] = {cell, mesh.index(i, j + 1), mesh.index(i + 1, j + 1), mesh.index(i + 1, j)};
    auto heading = [&](int k) {
      const double *from = &nodes[2 * corners[k % 4]], *to = &nodes[2 * corners[(k + 1) % 4]];
      return atan2(to[1] - from[1], to[0] - from[0]);
    };
    for (int k = 0; k < 4; k++) worst = fmin(worst, sin(heading(k + 1) - heading(k)));
  }
  return worst;
}

int main(int argc, char** argv) {
  Report report(argc, argv);
  Mesh mesh = report.small ? Mesh{36, 6} : Mesh{96, 16};
  Fit fit{mesh, M_PI * (kOuterRadius * kOuterRadius - 1) / mesh.cells()};
  Map map(2 * mesh.nodes(), 1, fit, WITH_COMPANIONS(quality));
  Objective objective{[&](const Vector& steps) { return map.evaluate(steps)[0]; },
                      [&](const Vector& steps) { return map.adjoint(steps, {1}); }};
  auto nodes_of = [&](const Vector& steps) { return map.evaluate(steps), fit.nodes.read(); };

  Vector start = annulus(mesh);
  printf("Moving %d nodes\n", mesh.nodes());
  verify_gradient(report, objective, start, 1e-4);
  Minimum found = minimise(objective, start, {0.01, 8, 3000});
  report.at_least("orders that the objective fell", found.orders(), 4);
  report.at_least("sine of the worst corner", worst_corner(mesh, nodes_of(found.x)), 0.2);
  report.save("mesh", {double(mesh.around), double(mesh.rings)});
  report.save("start", nodes_of(start));
  report.save("found", nodes_of(found.x));
  report.save("history", found.history);
  return report.exit_status();
}
