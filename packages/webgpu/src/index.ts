/// <reference types="@webgpu/types" />
export { readArguments, type Arguments, type ArrayArgument } from './arguments';
export { USAGE, checked, createBuffer, readBuffer, requestDevice } from './device';
export { entryPointsIn, withOnly } from './entry-point';
export { loadKernel, type Kernel, type Output, type PreparedLaunch } from './kernel';
export { isWgsl, nameOf, trapMessage, type WgslArgument, type WgslKernel } from './manifest';
export { copyBytesOf, dispatchesOf, launchUniform, sharedBytesOf, type Extent, type Shape } from './shape';
export { WITH_SUBGROUPS, WITHOUT_SUBGROUPS, withSubgroups } from './subgroups';
