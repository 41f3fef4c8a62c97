export { boundLaunches, checkLimits, chainSums, tapePlanning } from '@kerngrad/tape-planning';
