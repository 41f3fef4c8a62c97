export { batch, widen } from '@kerngrad/vectorize';
