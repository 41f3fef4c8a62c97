// Plants a correction field in the Spalart-Allmaras model, and recovers it from the velocity profile alone.
#include "equations.cu"
#include "equations.ad.cuh"
#include "source_alone.ad.cuh"

#include "../common/steady.cuh"
#include "../common/verify.cuh"

constexpr double kReynolds = 550;
// In wall units. Nearer the wall the eddy viscosity is too small to change the velocity, and nearer the centre line
// production vanishes.
constexpr double kConstrainedFrom = 5, kConstrainedTo = 0.8 * kReynolds;

double planted_beta(double y_plus) {
  auto bump = [&](double centre) { return exp(-4 * pow(log(y_plus / centre), 2)); };
  return 1 + 0.4 * bump(30) - 0.3 * bump(150);
}

Vector velocities(const Vector& state) {
  Vector u;
  for (size_t i = 0; i < state.size(); i += 2) u.push_back(kVelocityUnit * state[i]);
  return u;
}

int main(int argc, char** argv) {
  Report report(argc, argv);
  Channel channel{report.small ? 32 : 96, 1 / kReynolds};
  int n = channel.cells;
  Vector y_plus, planted, guess, uncorrected(n, 1);
  Graph neighbours(n);
  for (int cell = 0; cell < n; cell++) {
    double y = channel.centre(cell);
    y_plus.push_back(y * kReynolds);
    planted.push_back(planted_beta(y * kReynolds));
    guess.insert(guess.end(), {log1p(y * kReynolds) / 6, kKarman * y * (1 - y / 2) / 2 / kViscosityUnit});
    for (int other = std::max(cell - 1, 0); other < std::min(cell + 2, n); other++) neighbours[cell].push_back(other);
  }

  Profile profile{channel, DeviceArray<double>(y_plus)};
  Map map(3 * n, 2 * n + 1, profile, WITH_COMPANIONS(equations)), source(3 * n, n, profile, WITH_COMPANIONS(source_alone));

  printf("Solving on %d cells, with the planted field\n", n);
  Steady<2> steady(map, neighbours, guess, planted);
  steady.march();
  profile.measured.write(velocities(steady.state));
  verify(report, "sa_source", source, join(steady.state, planted), 1e-6);

  steady.move_to(uncorrected);
  Vector uncorrected_u = velocities(steady.state);
  // The logarithmic law gives 20.4 here, and the wake adds a little.
  report.between("velocity on the centre line, uncorrected", uncorrected_u.back(), 20, 22);
  verify_gradient(report, steady.objective(), uncorrected, 1e-3);
  Minimum found = minimise(steady.objective(), uncorrected, {0.05, 9, 1000, 200});

  Vector errors;
  for (int cell = 0; cell < n; cell++)
    if (kConstrainedFrom <= y_plus[cell] && y_plus[cell] <= kConstrainedTo)
      errors.push_back(found.x[cell] / planted[cell] - 1);
  report.at_most("relative error of beta, where the data constrains it", largest(errors), 0.02);
  report.save("y_plus", y_plus);
  report.save("planted_beta", planted);
  report.save("found_beta", found.x);
  report.save("planted_u", add(profile.measured.read(), -1, uncorrected_u));
  report.save("found_u", add(velocities(steady.state), -1, uncorrected_u));
  report.save("history", found.history);
  return report.exit_status();
}
