// Starts from a misshapen airfoil, and recovers the NACA 0012 from its surface pressure alone.
#include "flow.cuh"

#include "../common/verify.cuh"

int main(int argc, char** argv) {
  Report report(argc, argv);
  Flow flow(report.small ? Mesh{32, 8} : Mesh{96, 24}, free_stream(0.6, 2), 1);
  int faces = flow.mesh.around;
  DeviceArray<double> target(faces);
  flow.chain.then(WITH_DERIVATIVES(pressure_misfit), faces, faces, Fixed{target}, flow.cp, flow.outputs);
  Steady<4> steady = flow.solve();
  auto save = [&](const std::string& name, const Vector& shape) {
    steady.move_to(shape);
    report.save(name + "_wall", flow.chain.read(flow.nodes.part(0, 2 * faces)));
    report.save(name + "_cp", flow.chain.read(flow.cp));
  };
  save("target", Vector(kBumps));
  target.write(flow.chain.read(flow.cp));

  Vector start = {-0.012, 0.008, 0.015, 0.005, 0.008, -0.010, -0.012, -0.004};
  save("start", start);
  verify_gradient(report, steady.objective(), start, 1e-5);
  Minimum found = minimise(steady.objective(), start, {0.002, 8, 100});
  save("found", found.x);
  report.save("history", found.history);
  report.at_least("orders that the objective fell", found.orders(), 4);
  report.at_most("largest bump that is left, in chords", largest(found.x), 1e-4);
  return report.exit_status();
}
