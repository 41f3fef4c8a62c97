// Starts from a misshapen airfoil, and recovers the NACA 0012 from its surface pressure alone.
#include "flow.cuh"

#include "../common/verify.cuh"

int main(int argc, char** argv) {
  Report report(argc, argv);
  Flow flow = flow_for(report.small ? Mesh{32, 8} : Mesh{96, 24}, free_stream(0.6, 2), true);
  Map map = map_of(flow);
  Steady<4> steady = solve(flow, map);
  auto save = [&](const std::string& name, const Vector& shape) {
    steady.move_to(shape);
    report.save(name + "_wall", flow.nodes.read(0, 2 * flow.mesh.around));
    report.save(name + "_cp", flow.cp.read());
  };
  save("target", Vector(kBumps));
  flow.target.write(flow.cp.read());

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
