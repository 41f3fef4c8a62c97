/// <reference types="@webgpu/types" />
export type { Arguments, ArrayArgument } from './arguments';
export { USAGE, checked, createBuffer, readBuffer, requestDevice } from './device';
export { loadKernel, type Kernel, type Output, type PreparedLaunch } from './kernel';
export { isWgsl, nameOf, trapMessage, type WgslArgument, type WgslKernel } from './manifest';
export type { Extent, Shape } from './shape';
export { WITH_SUBGROUPS, WITHOUT_SUBGROUPS, withSubgroups } from './subgroups';
