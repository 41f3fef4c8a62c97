// Random expressions of Eigen's types of fixed size. The oracle builds them with Eigen itself, over its traced numbers.
import type { Context } from './context';
import type { Dice } from './tree';

export const EIGEN_TYPES = [
  'typedef Eigen::Matrix<real, 3, 1> Triple;',
  'typedef Eigen::Matrix<real, 3, 3> Square;',
  'typedef Eigen::Matrix<real, 3, 3, Eigen::RowMajor> ByRows;',
  'typedef Eigen::Quaternion<real> Turn;',
];

function createWriter(dice: Dice) {
  const either = (depth: number, leaves: readonly string[], forms: readonly (() => string)[]) =>
    (depth > 0 ? forms[dice.below(forms.length + 1)]?.() : undefined) ?? leaves[dice.below(leaves.length)] ?? '';
  const k = () => dice.below(3);

  function vector(depth: number): string {
    const next = () => vector(depth - 1);
    const leaves = ['eu', 'ew', `em.col(${k()})`, `em.row(${k()}).transpose()`, 'em.diagonal()'];
    return either(
      depth,
      [...leaves, `Eigen::Map<const Triple>(x + lane + ${k()})`],
      [
        () => `(${next()} ${dice.pick('+', '-')} ${next()})`,
        () => `(${scalar(depth - 1)} * ${next()})`,
        () => `(${matrix(depth - 1)} * ${next()})`,
        () => `${next()}.cross(${next()})`,
        () => `${next()}.${dice.pick('cwiseProduct', 'cwiseMax', 'cwiseMin')}(${next()} + Triple::Constant(0.0137))`,
        () => `${next()}.array().${dice.pick('sin', 'cos', 'square')}().matrix()`,
        () => `(${next()} + Triple(4.0, 0.5, -3.0)).normalized()`,
        () => `(eq${dice.pick('', '.conjugate()', '.inverse()')} * Triple(${next()}))`,
      ],
    );
  }

  function matrix(depth: number): string {
    const next = () => matrix(depth - 1);
    return either(
      depth,
      ['em', 'em.transpose()', 'Eigen::Map<const ByRows>(w + lane)'],
      [
        () => `(${next()} ${dice.pick('+', '-', '*', '*')} ${next()})`,
        () => `(${vector(depth - 1)} * ${vector(depth - 1)}.transpose())`,
        () => `(real(0.2) * ${next()} + real(3) * Square::Identity()).inverse()`,
        () => `(${next()} * ${vector(depth - 1)}.asDiagonal())`,
        () => `${next()}.transpose()`,
        () => dice.pick('eq.toRotationMatrix()', '(eq * eq).toRotationMatrix()'),
      ],
    );
  }

  function scalar(depth: number): string {
    return either(
      depth,
      [`eu[${k()}]`, `em(${k()}, ${k()})`, 'ew.y()'],
      [
        () => `${vector(depth - 1)}.dot(${vector(depth - 1)})`,
        () => `${vector(depth - 1)}.${dice.pick('sum', 'mean', 'prod', 'squaredNorm')}()`,
        () => `(${vector(depth - 1)} + Triple(0.0, 5.0, 0.0)).norm()`,
        () => `(${vector(depth - 1)} + Triple(0.0137, 0.0271, 0.0)).${dice.pick('maxCoeff', 'minCoeff')}()`,
        () => `${matrix(depth - 1)}.${dice.pick('trace', 'determinant', 'sum')}()`,
      ],
    );
  }

  /** No right side reads what its left side overwrites, except in a product or through a copy. */
  const statement = () =>
    either(
      1,
      [`eu.head<2>() *= real(sin(${scalar(1)}));`],
      [
        () => `eu = ${vector(2)}.eval();`,
        () => `ew += real(0.3) * Triple(${vector(2)});`,
        () => `em = em * ${matrix(1)};`,
        () => `em.col(${k()}) = Triple(${vector(1)});`,
        () => `em.block<2, 2>(${dice.below(2)}, ${dice.below(2)}) -= ew.tail<2>() * eu.head<2>().transpose();`,
        () => `ew[lane % 3] = ${scalar(2)};`,
      ],
    );
  return { scalar, statement };
}

export function withEigen({ dice, operand }: Context): string[] {
  const { scalar, statement } = createWriter(dice);
  const lines = [
    `const real first = ${operand(0)}, second = ${operand(1)};`,
    'Triple eu(sin(first), cos(second), w[lane]), ew = Eigen::Map<const Triple>(x + lane);',
    'Square em; em << eu, real(0.5) * ew, Triple(sin(first - second), 0.25, cos(v));',
    'const Turn eq = Turn(2.0, eu[0], eu[1], ew[2]).normalized();',
    ...Array.from({ length: 1 + dice.below(3) }, statement),
    `v = 0.5 * v + sin(0.2 * (${scalar(2)} + eu.dot(ew) + em.trace()));`,
  ];
  return ['{', ...lines.map((line) => `  ${line}`), '}'];
}
