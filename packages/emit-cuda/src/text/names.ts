import { createNamer, type Names } from '@kerngrad/codegen';

const KEYWORDS = `alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t char32_t
  class compl concept const const_cast consteval constexpr constinit continue co_await co_return co_yield decltype
  default delete do double dynamic_cast else enum explicit export extern false float for friend goto if inline int long
  mutable namespace new noexcept not not_eq nullptr operator or or_eq private protected public register
  reinterpret_cast requires return short signed sizeof static static_assert static_cast struct switch template this
  thread_local throw true try typedef typeid typename typeof union unsigned using virtual void volatile wchar_t while
  xor xor_eq`;
const PREDEFINED = `threadIdx blockIdx blockDim gridDim warpSize dim3 kerngrad kerngrad_dynamic_shared std size_t NULL
  NAN INFINITY EOF errno assert stdin stdout stderr linux unix`;

const BUILT_IN = new Set(`${KEYWORDS} ${PREDEFINED}`.split(/\s+/));
const VECTOR_TYPE = /^(u?(char|short|int|long|longlong)|float|double)[1-4]$/;

export const createNames = (isReserved: (name: string) => boolean): Names =>
  createNamer((name) => BUILT_IN.has(name) || VECTOR_TYPE.test(name) || isReserved(name));
