import { expect, test } from 'vitest';
import { parseModule, printModule } from '../src';

const moduleWith = (kind, body) => `type !cudaStream_t = opaque<bytes=8>
type !cudaError_t = opaque<bytes=4>

kernel @k(%y: float*) {
  store(%y, 1.0f)
}

device @g() {
  yield 1.0f
}

${kind} @f(%stream: !cudaStream_t, %y: float*) {
  ${body}
}
`;
const parse = (text) => parseModule({ path: 'a.kir', text });
const launchOf = (callee, rest) => `%0: !cudaError_t = launch<${callee}>(1u, 1u, 1u, 32u, 1u, 1u, 0u, %stream${rest})`;

test('a launch is printed as it was read', () => {
  const text = moduleWith('host', launchOf('k', ', %y'));
  expect(printModule(parse(text), { brief: true })).toBe(text);
});

test.each([
  ['a launch in a kernel', 'kernel', launchOf('k', ', %y'), /cannot run in a kernel function/],
  ['a launch of a device function', 'host', launchOf('g', ''), /cannot run in a host function/],
  ['a launch with too few arguments', 'host', launchOf('k', ''), /types do not match/],
  ['a thread index on the host', 'host', '%0: unsigned = builtin<threadIdx, x>()', /cannot run in a host function/],
  ['a device call on the host', 'host', '%0: float = call<g>()', /cannot run in a host function/],
  [
    'a clear on the device',
    'device',
    '%0: !cudaError_t = intrinsic<clear_memory>(%y, 4, %stream)',
    /in a device function/,
  ],
])('the verifier rejects %s', (_, kind, body, message) => expect(() => parse(moduleWith(kind, body))).toThrow(message));
