export * from './pass';
export * from './rule';
