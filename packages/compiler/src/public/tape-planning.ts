export { boundLaunches, checkLimits, joinSums, tapePlanning } from '@kerngrad/tape-planning';
