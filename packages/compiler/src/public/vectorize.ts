export { batch, widen } from '@kerngrad/batching';
