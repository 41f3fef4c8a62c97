// Structs are laid out as the compiler lays them out.
import { execFileSync, spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { alignmentOf, at, fieldOffsets, pointee, sizeOf } from '@kerngrad/ir';
import { afterAll, expect, it } from 'vitest';
import { readModule } from '../src';

const FIELDS = '{ char a; double b; short c; }';

/** Each `@` is a struct to compare. */
const STRUCTS = `
#pragma pack(push, 1)
struct @ ${FIELDS};
template <class T> struct Packed { char a; T b; };
#pragma pack(push, named, 4)
struct @ ${FIELDS};
struct @ { char a; alignas(4) char b; };
struct alignas(16) @ ${FIELDS};
#pragma pack(push)
#pragma pack(2)
typedef struct ${FIELDS} @;
#pragma pack(pop, named)
struct @ ${FIELDS};
#pragma pack(pop)
struct Plain ${FIELDS};
struct @ { char a; Packed<double> b; };
#define PACK(declaration) _Pragma("pack(2)") declaration _Pragma("pack()")
PACK(struct @ { char a; Plain b; };)
struct @ ${FIELDS};
struct __attribute__((packed)) @ ${FIELDS};
struct @ ${FIELDS} __attribute__((__packed__));
typedef struct ${FIELDS} __attribute__((aligned(4), packed)) @;
struct __attribute__((packed)) __attribute__((aligned(2))) @ ${FIELDS};
struct [[gnu::packed]] @ { char a; alignas(4) short b; int c; };
struct [[gnu::aligned(32)]] @ ${FIELDS};
struct @ { float a; } __attribute__((aligned));
struct alignas(8) alignas(32) @ { float a; };
struct @ { char a; alignas(16) float b[3]; float c __attribute__((aligned(8))); alignas(double) char d; };
struct @ : Plain { char d; };
struct Built { double e; char f; __host__ __device__ Built() {} };
struct @ : Built { char d; };
struct @ { char a; struct { char b; double c; char d; }; char e; union { float f[3]; struct { float g, h; }; }; };
struct Small { char g; };
struct @ : Small, Plain { char d; };
`;

const names: string[] = [];
const source = STRUCTS.replace(/@/g, () => `S${names.push(`S${names.length}`) - 1}`);

function assertions(): string {
  const text = `${source}__device__ float f(float x, ${names.map((name) => `${name}*`).join(', ')}) { return x; }`;
  const [, ...params] = at(readModule({ path: 'k.cu', text }).module.functions, 0).params;
  const tests = params.flatMap(({ value }) => {
    const type = pointee(value);
    if (type.kind !== 'struct') return 'false';
    const offsets = type.fields.map(({ name }, i) => `offsetof(${type.name}, ${name}) == ${fieldOffsets(type)[i]}`);
    return [`sizeof(${type.name}) == ${sizeOf(type)}`, `alignof(${type.name}) == ${alignmentOf(type)}`, ...offsets];
  });
  expect(params).toHaveLength(names.length);
  return `#include <stddef.h>\n${source}${tests.map((test) => `static_assert(${test}, "${test}");\n`).join('')}`;
}

const folder = mkdtempSync(join(tmpdir(), 'kerngrad-layout-'));
afterAll(() => rmSync(folder, { recursive: true }));

function compile(compiler: string, flags: string): string {
  writeFileSync(join(folder, 'k.cu'), assertions());
  return execFileSync(compiler, [...flags.split(' '), '-std=c++17', '-w', 'k.cu'], { cwd: folder, encoding: 'utf8' });
}

it('agrees with g++', () => expect(compile('g++', '-xc++ -fsyntax-only -D__host__= -D__device__=')).toBe(''));

it.skipIf(spawnSync('nvcc', ['--version']).status !== 0)('agrees with nvcc', { timeout: 60_000 }, () =>
  expect(compile('nvcc', '-ptx')).toBe(''),
);

it.each([
  ['#pragma pack(push, 1)\nstruct S { char a; float b; };', /field 'b' .* is misaligned/],
  ['struct __attribute__((packed)) S { float b; char a; };', /field 'b' .* is misaligned/],
  ['struct S { char a; float b __attribute__((packed)); };', /only on a whole struct/],
  ['struct S { char a;\n#pragma pack(1)\nfloat b; };', /inside a struct/],
  ['#pragma pack(4)\nstruct S { char a; alignas(16) float b; };', /compilers differ/],
  ['#define N 1\n#pragma pack(N)\nstruct S { float b; };', /form of #pragma pack/],
])('refuses %j', (declarations, message) => {
  const text = `${declarations}\n__device__ float f(const S* s) { return s->b; }`;
  expect(() => readModule({ path: 'k.cu', text }, { kernels: ['f'] })).toThrow(message);
});
