export { loadKernel, readBuffer, requestDevice } from '@kerngrad/webgpu';
export type { Arguments, Kernel, Output, PreparedLaunch, Shape, WgslArgument, WgslKernel } from '@kerngrad/webgpu';
