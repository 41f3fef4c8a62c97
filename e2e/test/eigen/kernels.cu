// Eigen's types of fixed size. The primal is built with Eigen itself.
#include <Eigen/Dense>
using namespace Eigen;

// defaults { grid: 1, block: 3 }

struct Body {
  Vector3d position, spin;
  double mass;
};

__device__ Vector3d pull(const Body& body, const Vector3d& at) {
  const Vector3d away = body.position - at;
  return body.mass * away.normalized() / (1 + away.squaredNorm()) + 0.5 * body.spin.cross(away);
}

// case { args: { n: 5, bodies: '[n]', forces: '[3]' } }
__global__ void vectors(int n, const Body* bodies, Vector3d* forces) {
  Vector3d sum = Vector3d::Zero();
  for (int j = 0; j < n; j++) sum += pull(bodies[j], Vector3d(threadIdx.x, 1, 0.5));
  const double along = sum.transpose() * bodies[0].spin;
  if ((sum.array() > -100).all()) sum.x() *= sum.norm() + along;
  forces[threadIdx.x] -= sum;
}

// case { args: { edges: '[3] 2..3, 0..0.5, 0..0.5, 0..0.5, 2..3, 0..0.5, 0..0.5, 0..0.5, 2..3', stress: '[27]' } }
__global__ void matrices(const Matrix3d* edges, double* stress) {
  Matrix3d rest;
  rest << 1, 0.5, 0, 0, 2, 0.25, 0, 0, 1;
  const Matrix3d f = edges[threadIdx.x] * rest.inverse();
  Map<Matrix<double, 3, 3, RowMajor>> out(stress + 9 * threadIdx.x);
  out = f - f.inverse().transpose() * log(f.determinant()) + (f.transpose() * f - Matrix3d::Identity()).trace() * f;
}

template <class D> __device__ typename D::Scalar spread(const MatrixBase<D>& m) { return m.maxCoeff() - m.mean(); }

// case { args: { x: '[48] 0.5..2', y: '[12]' } }
__global__ void parts(const double* x, double* y) {
  Matrix4d m = Map<const Matrix4d>(x + 16 * threadIdx.x);
  m.col(threadIdx.x) = m.col(3);
  m.row(1).head<2>() *= m(2, 3);
  m.diagonal().array() += 4;
  Vector4d v;
  v << m.block<2, 2>(1, 2) * m.col(0).tail<2>(), spread(m.row(2)), m.row(0).dot(m.col(1));
  // An expression sees later changes of its operands.
  auto later = v.array().sqrt() * m.col(2).array().exp();
  v[0] = m.determinant() * m.determinant();
  Map<Vector4d>(y + 4 * threadIdx.x) = later.matrix().cwiseMin(1e4) + m.inverse() * v.asDiagonal() * Vector4i::UnitY().cast<double>();
}

// case { args: { turns: '[3]', points: '[3]' } }
__global__ void rotations(const Quaterniond* turns, Vector3d* points) {
  const Quaterniond turn = turns[threadIdx.x] * turns[0].inverse() * turns[1];
  points[threadIdx.x] = turn * points[threadIdx.x] + turn.normalized().conjugate().toRotationMatrix().col(1) + turn.toRotationMatrix().row(2).transpose();
}

// case { refused: 'whose size is not fixed' }
__global__ void any_size(const double* x, double* y) { *y = Map<const Eigen::VectorXd>(x, 3).sum(); }
