export { CPU_HEADERS, CPU_RUNTIME, rewriteForCpu } from './cpu';
