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

// Eigen evaluates these as if the right side came first.
// case { args: { x: '[3] 2..3, 0..0.5, 0..0.5, 0..0.5, 2..3, 0..0.5, 0..0.5, 0..0.5, 2..3', y: '[3]' } }
__global__ void harmless_overlaps(const Matrix3d* x, Matrix3d* y) {
  Matrix3d a = x[threadIdx.x];
  a = a.transpose().eval();
  a.row(0) += 0.25 * a.row(1);
  a.col(1).head<2>() = (a.col(1) + 0.1 * a.col(2)).head<2>();
  a = a - 0.1 * a.inverse().transpose();
  a = Vector3d(1, 2, 3).asDiagonal() * a;
  a = (a * a.transpose()).array().sqrt().matrix();
  a.row(threadIdx.x) = a.row(0) * 2;
  a.transposeInPlace();
  y[threadIdx.x].noalias() += a * x[0];
}

// case { name: 'apart', args: { x: '[3]', y: '[3]' } }
// case { name: 'in place', args: { x: '[3]', y: '&x' }, fails: 'an Eigen assignment reads elements' }
__global__ void squares(const Matrix2d* x, Matrix2d* y) { y[threadIdx.x].noalias() = x[threadIdx.x] * x[threadIdx.x]; }

// case { args: { x: '[3]', y: '&x' } }
__global__ void in_step(const Array2d* x, Array2d* y) { y[threadIdx.x] = x[threadIdx.x].sin() * x[threadIdx.x]; }

// case { name: 'apart', args: { at: 2, x: '[4]', y: '[3]' } }
// case { name: 'shifted', args: { at: 1, x: '[4]', y: '[3]' }, fails: 'an Eigen assignment reads elements' }
__global__ void segments(int at, const double* x, double* y) {
  Vector4d v(x);
  v.segment<2>(at) = v.head<2>();
  y[threadIdx.x] = v.prod();
}
