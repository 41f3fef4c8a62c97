// First and second derivatives of Bessel functions, from a power series whose length depends on its argument.
#include "../../kernels/bessel.cu"
#include "bessel.ad.cuh"

#include "../common/device.cuh"

Vector values(int nu, const Vector& points) {
  if (nu < 0) return scaled(pow(-1, nu), values(-nu, points));
  int n = points.size();
  DeviceArray<double> z(points), out(n);
  launch(bessel, n, n, nu, z, out);
  return out.read();
}

struct Derivatives {
  Vector first, second;
};

// Forward over reverse: the adjoint gives J', and its tangent J''.
Derivatives derivatives(int nu, const Vector& points) {
  int n = points.size();
  DeviceArray<double> z(points), z_d(Vector(n, 1)), z_b(n), z_b_d(n);
  DeviceArray<double> out(n), out_d(n), out_b(Vector(n, 1)), out_b_d(n);
  launch(bessel_b_d, n, n, nu, z, z_d, z_b, z_b_d, out, out_d, out_b, out_b_d);
  return {z_b.read(), z_b_d.read()};
}

Vector evenly_spaced(int count) {
  Vector points;
  for (int i = 0; i < count; i++) points.push_back(8.0 * i / count);
  return points;
}

int main(int argc, char** argv) {
  Report report(argc, argv);
  double curvature = derivatives(2, {1}).second[0];
  printf("J2''(1) = %.15f\n", curvature);
  report.at_most("error of J2''(1)", fabs(curvature - 0.13446683891457), 1e-12);

  Vector z = evenly_spaced(report.small ? 1 << 10 : 1 << 17);
  printf("Comparing with the recurrences at %zu points from z = 0 to 8\n", z.size());
  for (int nu = 0; nu <= 3; nu++) {
    Derivatives found = derivatives(nu, z);
    Vector first = scaled(0.5, add(values(nu - 1, z), -1, values(nu + 1, z)));
    Vector second = scaled(0.25, add(add(values(nu - 2, z), -2, values(nu, z)), 1, values(nu + 2, z)));
    std::string name = "largest error of J" + std::to_string(nu);
    report.at_most(name + "'", largest(add(found.first, -1, first)), 1e-12);
    report.at_most(name + "''", largest(add(found.second, -1, second)), 1e-12);
  }

  Vector drawn = evenly_spaced(128);
  Derivatives found = derivatives(2, drawn);
  report.save("z", drawn);
  report.save("J2", values(2, drawn));
  report.save("J2'", found.first);
  report.save("J2''", found.second);
  return report.exit_status();
}
