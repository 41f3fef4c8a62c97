// Transonic flow round a NACA 0012, and the sensitivities of lift and drag to its shape, found in three ways.
#include "flow.cuh"
#include "primitives_alone.ad.cuh"
#include "volumes_alone.ad.cuh"

#include "../common/verify.cuh"

Vector mach_numbers(const Vector& w) {
  Vector mach;
  for (size_t i = 0; i < w.size(); i += 4) mach.push_back(hypot(w[i + 1], w[i + 2]) / sqrt(kGamma * w[i + 3] / w[i]));
  return mach;
}

void verify_kernels(Report& report, Flow& flow, const Vector& state) {
  int cells = flow.mesh.cells();
  Map primitives(4 * cells, 4 * cells, flow, WITH_COMPANIONS(primitives_alone));
  Map volumes(2 * flow.mesh.nodes(), cells, flow, WITH_COMPANIONS(volumes_alone));
  verify(report, "to_primitives", primitives, state, 1e-4);
  verify(report, "cell_volumes", volumes, flow.baseline.read(), 1e-3);
}

int main(int argc, char** argv) {
  Report report(argc, argv);
  Flow flow = flow_for(report.small ? Mesh{48, 12} : Mesh{96, 24}, free_stream(0.8, 1.25), false);
  Map map = map_of(flow);
  Steady<4> steady = solve(flow, map);

  Vector force = steady.outputs();
  report.between("lift", force[0], 0.31, 0.37);
  report.between("drag", force[1], 0.020, 0.026);
  report.save("mesh", {double(flow.mesh.around), double(flow.mesh.rings)});
  report.save("nodes", flow.nodes.read());
  report.save("mach", mach_numbers(flow.primitives.read()));
  report.save("volumes", flow.volumes.read());
  report.save("cp", flow.cp.read());
  verify_kernels(report, flow, steady.state);

  puts("Solving for 2 adjoints and 8 tangents");
  Steady<4>::Adjoint adjoints[] = {steady.adjoint(0), steady.adjoint(1)};
  std::vector<Vector> tangents = steady.tangents(), differenced;
  report.save("lift_multipliers", adjoints[0].multipliers);

  for (int k = 0; k < kBumps; k++) {
    printf("Converging the flow again for shape parameter %d\n", k + 1);
    Vector direction(kBumps);
    direction[k] = 1;
    auto forces = [&](const Vector& shape) { return steady.move_to(shape); };
    differenced.push_back(differences(forces, Vector(kBumps), direction, 1e-6));
  }

  for (int output : {0, 1}) {
    std::string name = output == 0 ? "lift" : "drag";
    Vector by_adjoint = adjoints[output].gradient, by_tangent, by_differences;
    for (int k = 0; k < kBumps; k++)
      by_tangent.push_back(tangents[k][output]), by_differences.push_back(differenced[k][output]);
    report.at_most(name + " sensitivities, adjoint against tangent", relative_error(by_adjoint, by_tangent), 1e-13);
    report.at_most(name + " sensitivities, adjoint against differences", relative_error(by_adjoint, by_differences),
                   1e-5);
    report.save(name + "_adjoint", by_adjoint);
    report.save(name + "_tangent", by_tangent);
    report.save(name + "_differences", by_differences);
  }
  return report.exit_status();
}
