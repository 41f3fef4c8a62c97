import { describe, expect, test } from 'vitest';
import { CompileError, allOps, parseModule, printModule } from '../src';

const parse = (text) => parseModule({ path: 'f.kir', text });

const EVERYTHING = String.raw`module <entries=["ns::k<2>"], later={depth=-1.5, big=5n}, reservedNames=[N, "type"]>

type !Node = struct<alignment=16, declarable=false> {next: !Node*, "a b": float[3][2]<hidden>}
type !Mode = enum unsigned char
type !void = opaque<bytes=1>
global "ns::table": float[4] at "k.cu":1:20 <space=constant, isInitialised>

kernel @"ns::k<2>"(%node: !Node const volatile*, %0: !Mode {name=mode, restrict}) at "k.cu":3:17 <
  companion={mode=reverse, primal="ns::k<2>", plan=@plan, when=^0}, name=k, namespace=[ns, ""]
> {
  %x': float<origin=3> = primitive<sin, spelling=sinf>(0.1f) at 4:3
  %x.1: float = primitive<take, effect=unknown, support=$take>(%x, -0.0f, inf: float) at 4:3#1
  %"größe": double = select(true, 1e+21, nan: double) at "a \"b\".h":9:1
  %1: unsigned long long = loop<hints={unroll}>(18446744073709551615: unsigned long long) as (%i: unsigned long long) at 4:3 {
    yield false
  } do {
    if(true) at 5:5 {
      trap<message="no\n">() at 5:7
    }
    yield undefined: unsigned long long
  }
  %2: bool = eq(0: !void*, 0: !void*) at 6:1
  %3: unsigned = shl(7u, -2147483648) at 6:2
}

detached device @plan() at "k.cu":3:17 {
}

region ^0 of @"ns::k<2>" {
  %1: bool = eq(%0, 2: !Mode) at 3:17
  yield %1
}

support $take <needs=[$lane]>
  | // Reads, and "clears".
  |
  |   return {a | b};

support $lane
  | int lane();
`;

describe('the text form', () => {
  const module = parse(EVERYTHING);
  const [func] = module.functions;
  const ops = allOps(func.body);

  test('prints what it parsed', () => expect(printModule(module)).toBe(EVERYTHING));

  test('gives each part its meaning', () => {
    expect(module).toMatchObject({ entries: ['ns::k<2>'], later: { depth: -1.5, big: 5n } });
    expect(func.params.map(({ name, passing }) => `${name} ${passing}`)).toEqual(['node value', 'mode value']);
    expect(ops[0]).toMatchObject({ effect: 'none', results: [{ name: 'x', active: true, origin: 3 }] });
    expect(ops[0].operands[0].value).toBe(Math.fround(0.1));
    expect(ops[1].operands.slice(1).map(({ value }) => value)).toEqual([-0, Infinity]);
    expect(ops[1].support.code).toBe('// Reads, and "clears".\n\n  return {a | b};');
    expect(ops[2].location).toEqual({ file: 'a "b".h', line: 9, column: 1 });
    expect(ops[3].operands[0].value).toBe(2n ** 64n - 1n);
  });

  test('keeps which parts are one object', () => {
    const node = func.params[0].value.type.to;
    expect(node.fields[0].type.to).toBe(node);
    expect(func.companion.when.ops[0].operands[0]).toBe(func.params[1].value);
    expect(ops[3].location).toBe(ops[0].location);
    expect(ops[1].location).not.toBe(ops[0].location);
  });

  test('reads its brief form, and locates those operations in the text', () => {
    const brief = printModule(module, { brief: true });
    expect(brief).not.toMatch(/ at |reservedNames|lane/);
    expect(printModule(parse(brief), { brief: true })).toBe(brief);
    const { line } = parse(brief).functions[0].body.ops[0].location;
    expect(brief.split('\n')[line - 1]).toContain('primitive<sin');
  });

  test('reads a BOM, CRLF and comments', () => {
    const saved = `\ufeff// a note\n${EVERYTHING.replace('yield false', 'yield false // never')}`;
    expect(printModule(parse(saved.replaceAll('\n', '\r\n')))).toBe(EVERYTHING);
  });
});

const inFunction = (line) => `device @f(%x: float, %p: float*) {\n${line}\n}`;

test.each([
  [inFunction('%y: float = mull(%x, %x)'), "2:13: expected an operation, found 'mull'"],
  [inFunction('%y: flot = neg(%x)'), "2:5: expected a type, found 'flot'"],
  [inFunction('%y: float = neg(%z)'), '2:17: %z is not defined'],
  [inFunction('%x: float = neg(%x)'), '2:1: %x is defined twice'],
  [inFunction('%y: float = mul(%x)'), "2:13: 'mul' takes 2 operands, not 1"],
  [inFunction('load(%p)'), "2:1: 'load' gives 1 result, not 0"],
  [inFunction('%y: float = mul(%x %x)'), "2:20: expected ',' or ')', found '%x'"],
  [inFunction('%y: float = mul(%x, 2.0)'), '2:1: types do not match'],
  [inFunction('%y: int = neg(4294967296)'), '2:15: 4294967296 is not a constant of type int'],
  [inFunction('%y: float = linear(%x, %x)'), "2:1: 'linear' takes a primal, and four operands for each term"],
  [inFunction('barrier<grid>()'), "2:9: expected one of block, warp, found 'grid'"],
  [inFunction('call<g>()'), "2:1: there is no function 'g'"],
  [inFunction('trap<message="a>()'), '2:14: this string is not valid JSON'],
  [inFunction('trap<a, a>()'), "2:9: 'a' is already given"],
  [inFunction('store(%p, %x);'), "2:14: unexpected ';'"],
  [inFunction('intrinsic<lane>()'), "2:1: there is no intrinsic 'lane'"],
  [inFunction('intrinsic<lane_id>(1)'), "2:1: 'lane_id' cannot take 1 operand(s)"],
  [inFunction('primitive<g, support=$g>()'), '2:22: $g is not declared'],
  [inFunction('%s: !S* = alloc<private>()'), '2:5: !S is not declared'],
  [inFunction('if(true) { %y: float = neg(%x) }\n  store(%p, %y)'), '3:3: %y is used out of scope'],
  [`${inFunction('')}\n${inFunction('')}`, '4:8: @f is declared twice'],
  ['type !S = struct {s: !S[2]}', '1:6: !S holds itself'],
  ['module <entries=[g]>', "1:1: there is no function 'g'"],
  ['module <stage=tapes>', "1:1: there is no stage 'tapes'"],
  ['device @f() {\n', "1:14: expected '}', found the end of the text"],
  [
    '__global__ void k() {}',
    "1:1: expected 'kernel', 'device', 'host', 'global', 'region' or 'support', found '__global__'",
  ],
])('locates the fault in %j', (text, expected) => {
  let error;
  try {
    parse(text);
  } catch (thrown) {
    error = thrown;
  }
  expect(error).toBeInstanceOf(CompileError);
  const [{ location, message }] = error.diagnostics;
  expect(`${location.line}:${location.column}: ${message}`).toBe(expected);
});
