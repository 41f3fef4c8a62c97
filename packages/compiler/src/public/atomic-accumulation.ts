export {
  attachWorkspace,
  chooseAccumulation,
  copyForWorkspace,
  exactSums,
  lowerAccumulation,
} from '@kerngrad/atomic-accumulation';
