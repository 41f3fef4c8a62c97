export { findRoots } from '@kerngrad/implicit';
export { applyLoopMarks, chooseStoredValues, cutSegments, planLoops, planSweeps } from '@kerngrad/recompute-vs-store';
