import { refuse, type Location } from '@kerngrad/ir';
import type { Program } from './scope';

/** Stops on the matrices that the prelude would lay out in another way than Eigen. */
export function checkEigenType(name: string, { macroNames }: Program, location: Location): void {
  if (!/^Eigen::(Matrix|Array)</.test(name)) return;
  if (/,-1,/.test(name))
    refuse(
      location,
      'an Eigen type whose size is not fixed is not supported',
      'Give it a fixed size, or loop over a plain array.',
    );
  if (macroNames.includes('EIGEN_DEFAULT_TO_ROW_MAJOR'))
    refuse(
      location,
      'EIGEN_DEFAULT_TO_ROW_MAJOR is not supported',
      'Give Eigen::RowMajor as an argument of each matrix type.',
    );
}
