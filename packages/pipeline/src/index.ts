export * from './pass';
export * from './rule';
export * from './driver';
export * from './editing';
export * from './entries';
export * from './order';
export * from './plugins';
export * from './stages';
