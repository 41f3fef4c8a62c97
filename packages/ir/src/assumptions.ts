import type { Location } from './diagnostics';
import type { StructType } from './types';

interface Claims {
  /** An `#if` expression that is true after the source, and its negation. */
  condition: { readonly expression: string; readonly opposite: string; readonly location: Location };
  /** After the source, `use` expands as `replacement` does. */
  macro: { readonly use: string; readonly replacement: string };
  /** A struct has the size and the alignment that the IR gives it, and these fields have their offsets. */
  layout: { readonly type: StructType; readonly fields: readonly string[] };
  /** After the source, a `long long` in a struct is aligned to this many bytes. */
  packing: { readonly bytes: number };
  /** The card's wavefronts have this many lanes. */
  wavefront: { readonly lanes: number };
  /** `long` has 64 bits, which it has not on Windows. */
  'wide-long': unknown;
  /** `char` is signed, which it is not on ARM. */
  'signed-char': unknown;
}

/** Something that the front end took for granted about the build, and that the output has the compiler confirm. */
export type Assumption = {
  [Kind in keyof Claims]: Claims[Kind] & {
    readonly kind: Kind;
    /** It need not hold in nvcc's host pass, nor for a compiler that only imitates the device. */
    readonly isDeviceOnly: boolean;
  };
}[keyof Claims];

/** A build that defines this macro does without the tests of conditions and macros. */
export const SKIP_MACRO_CHECKS = 'KERNGRAD_SKIP_MACRO_CHECKS';
