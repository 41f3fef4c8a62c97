// Records waves that pass through a lens, and recovers the lens from those records alone.
#include "wave.cu"
#include "wave.adjoint.cuh"

#include "../common/minimise.h"

int main(int argc, char** argv) {
  Report report(argc, argv);
  Survey survey = report.small ? Survey{28, 56} : Survey{48, 120};
  int n = survey.n;
  Vector lens(n * n);
  for (int i = 0; i < n * n; i++) lens[i] = 200 * exp(-(pow(i % n - 0.54 * n, 2) + pow(i / n - 0.45 * n, 2)) / pow(0.1 * n, 2));

  DeviceArray<double> change(lens), change_b(n * n);
  misfit(survey, change);
  survey.recorded.write(survey.traces.read());

  // Every field of every step would take ten times as much.
  kerngrad::host::budget = kShots * survey.steps * n * n * sizeof(double) / 10 + 4 * survey.samples * sizeof(double);
  Objective objective{[&](const Vector& at) { return change.write(at), misfit(survey, change); },
                      [&](const Vector&) { return change_b.clear(), misfit_b(survey, change, change_b, 1), change_b.read(); }};
  Minimum found = minimise(objective, Vector(n * n), {50, 5, report.small ? 5 : 25});

  const kerngrad::host::Report& sweep = kerngrad::host::report;
  Vector error = add(found.x, -1, lens);
  report.at_least("orders that the misfit fell", found.orders(), 3);
  report.at_most("relative error of the lens", sqrt(dot(error, error) / dot(lens, lens)), 0.2);
  report.at_most("times that each launch runs forwards", 1 + double(sweep.replayed) / sweep.launches, 3);
  report.save("planted", lens);
  report.save("found", found.x);
  report.save("history", found.history);
  return report.exit_status();
}
