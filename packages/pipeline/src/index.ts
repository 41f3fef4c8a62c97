export * from './pass';
export * from './rule';
export * from './driver';
export * from './editing';
export * from './entries';
export * from './plugins';
