export { parseModule, type IrSource } from './parse';
export { printFunction, printModule, type PrintOptions } from './print';
