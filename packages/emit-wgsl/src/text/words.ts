import { createNamer, type Names } from '@kerngrad/codegen';

const KEYWORDS = `alias break case const const_assert continue continuing default diagnostic discard else enable false fn for
  if let loop override requires return struct switch true var while`;

const RESERVED = `NULL Self abstract active alignas alignof as asm asm_fragment async attribute auto await become
  binding_array cast catch class co_await co_return co_yield coherent column_major common compile compile_fragment concept
  const_cast consteval constexpr constinit crate debugger decltype delete demote demote_to_helper do dynamic_cast enum
  explicit export extends extern external fallthrough filter final finally friend from fxgroup get goto groupshared highp
  impl implements import inline instanceof interface layout lowp macro macro_rules match mediump meta mod module move mut
  mutable namespace new nil noexcept noinline nointerpolation non_coherent noncoherent noperspective null nullptr of
  operator package packoffset partition pass patch pixelfragment precise precision premerge priv protected pub public
  readonly ref regardless register reinterpret_cast require resource restrict self set shared sizeof smooth snorm static
  static_assert static_cast std subroutine super target template this thread_local throw trait try type typedef typeid
  typename typeof union unless unorm unsafe unsized use using varying virtual volatile wgsl where with writeonly yield`;

/** The types, address spaces and functions of WGSL's that the output uses. A declaration would hide them. */
const PREDECLARED = `array atomic bool f32 i32 u32 ptr vec2f vec2u vec3u function workgroup storage uniform read read_write
  abs all any bitcast ceil clamp countLeadingZeros countOneBits dot exp2 extractBits firstTrailingBit floor fma frexp
  inverseSqrt max min reverseBits round select sqrt trunc storageBarrier workgroupBarrier workgroupUniformLoad atomicAdd
  atomicAnd atomicCompareExchangeWeak atomicExchange atomicLoad atomicMax atomicMin atomicOr atomicStore atomicSub atomicXor
  subgroupAdd subgroupAll subgroupAny subgroupBallot subgroupExclusiveAdd subgroupShuffle`;

/** The output's own, and the name by which `kerngrad spirv` finds naga's counters. */
const OWN = `Launch launch block_x block_y block_z dynamic_shared_bytes threadIdx blockIdx blockDim gridDim workgroup_id status loop_bound own_lane
  at_run_time_f32 at_run_time_i32 at_run_time_u32 select_product Product`;

/** The variables of the functions that each array gets. */
const BESIDE_ARRAYS = /^(index|value|carried|sum|seen|attempt|expected)$/;

const WORDS = new Set(`${KEYWORDS} ${RESERVED} ${PREDECLARED} ${OWN}`.split(/\s+/));

export const isHiddenFromArrayFunctions = (name: string): boolean => BESIDE_ARRAYS.test(name);

/** No name may be an underscore, or start with two. */
export function createNames(isTaken: (name: string) => boolean): Names {
  const names = createNamer((name) => WORDS.has(name) || isTaken(name));
  return { ...names, claim: (hint) => names.claim(hint?.replace(/^_+/, '') || undefined) };
}
