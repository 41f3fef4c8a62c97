export { adjoint, keepSeeds } from '@kerngrad/adjoint';
export { converge } from '@kerngrad/convergence';
