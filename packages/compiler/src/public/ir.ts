// The module's shape.
export type {
  Companion,
  Exported,
  Func,
  GlobalVariable,
  Mode,
  Module,
  Parameter,
  ParameterRole,
  Passing,
  Region,
  Shadow,
  Stage,
} from '@kerngrad/ir';
export { STAGES, functionById, mapAdjoints, mapFunctions, valueParameter, withBody } from '@kerngrad/ir';

// Operations.
export type {
  Accumulate,
  Alloc,
  Atomic,
  AtomicOperation,
  Barrier,
  Binary,
  BinaryOperator,
  Builtin,
  Call,
  Comparison,
  Convert,
  Element,
  Global,
  If,
  Input,
  Launch,
  Leave,
  Linear,
  Load,
  Implicit,
  Loop,
  LoopHints,
  Member,
  Offset,
  Op,
  OpSpec,
  Output,
  Primitive,
  Saved,
  Restore,
  Scope,
  Select,
  Sharing,
  Shuffle,
  Store,
  Support,
  Sweep,
  Take,
  Term,
  Text,
  Trap,
  Unary,
  UnaryOperator,
  Vote,
  VoteMode,
} from '@kerngrad/ir';
export { isComparison, linearOperands, operandOf, partsOf, regionOf, resultOf, shadowOf, termsOf } from '@kerngrad/ir';

// The device.
export type { RegisterLimit, Target } from '@kerngrad/ir';
export { fullMask } from '@kerngrad/ir';

// Types.
export type { ArrayType, Field, OpaqueType, PointerType, ScalarName, ScalarType, StructType, Type } from '@kerngrad/ir';
export { BOOL, DOUBLE, FLOAT, INT, LONG_LONG, UNSIGNED, VOID, arrayOf, pointerTo, scalar } from '@kerngrad/ir';
export { isAggregate, isBool, isFloat, isInteger, isSigned, sameType, sizeOf, typeName } from '@kerngrad/ir';

// Values.
export type { Constant, Operand, Undefined, Value } from '@kerngrad/ir';
export { FALSE, TRUE, constant, copyValue, int, newValue, undefinedOf, zeroOf } from '@kerngrad/ir';
export { isActive, isConstant, isValue, nameOf, pointee, sameOperand } from '@kerngrad/ir';

// Building.
export { EMPTY_REGION, createBuilder, makeOp, type Builder } from '@kerngrad/ir';

// Searching.
export {
  allOps,
  carriedBy,
  contains,
  countUses,
  definitions,
  forEachUse,
  freeValues,
  walk,
  type Carried,
} from '@kerngrad/ir';

// Older names for `allOps` and `Map`.
export { allOps as outlineOf } from '@kerngrad/ir';
export const SerialMap = Map;

// Rewriting.
export { keepCarried, mapOps, mapRegions, withOps, withParts } from '@kerngrad/ir';
export { binding, cloneOp, cloneRegion, substitute, substituted, type Substitution } from '@kerngrad/ir';

// The text form, and the verifier.
export {
  InvalidIr,
  parseModule,
  printFunction,
  printModule,
  verifyModule,
  type IrSource,
  type PrintOptions,
} from '@kerngrad/ir';

// Diagnostics, and the decisions that `explain` shows.
export type { Decision, Diagnostic, Failure, Location } from '@kerngrad/ir';
export { CompileError, decisionsFrom, invariant, usageError, refuse, invalid, withDecisions } from '@kerngrad/ir';
