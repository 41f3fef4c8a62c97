// Has the compiler confirm what the front end took for granted, so that another build fails and does not mislead.
import { stringLiteral, wrapCode } from '@kerngrad/codegen';
import { SKIP_MACRO_CHECKS, alignmentOf, at, fieldOffsets, sizeOf } from '@kerngrad/ir';
import type { Assumption, StructType } from '@kerngrad/ir';
import type { Vendor } from '../vendor';
import { OWN_NAMESPACE } from './unit';

const REMEDY = 'Run kerngrad with the --arch, -D, -U, -I and --include flags of this build.';

const staticAssertion = (test: string, message: string): string[] =>
  wrapCode(`static_assert(${test}, ${stringLiteral(`kerngrad assumed ${message}`)});`, 0);

const layoutMessage = ({ name }: StructType) =>
  `another layout of ${name}. Run it again with the flags and #pragma pack of this build.`;

function printOffsets(type: StructType, fields: readonly string[]): string[] {
  const offsets = fieldOffsets(type);
  const tests = type.fields.flatMap(({ name }, i) =>
    fields.includes(name) ? `__builtin_offsetof(${type.name}, ${name}) == ${at(offsets, i)}` : [],
  );
  return tests.length > 0 ? staticAssertion(tests.join(' && '), layoutMessage(type)) : [];
}

function printAssumption(assumption: Assumption): string[] {
  switch (assumption.kind) {
    case 'condition': {
      const { expression, opposite, location } = assumption;
      const place = `${location.file.replace(/^.*[\\/]/s, '')}:${location.line}`;
      const message = stringLiteral(`kerngrad assumed ${expression} at ${place}. ${REMEDY}`);
      return [`#if ${opposite}`, `#error ${message}`, '#endif'];
    }
    case 'macro':
      return [`KERNGRAD_ASSUME_MACRO(${assumption.use}, ${assumption.replacement});`];
    case 'layout': {
      const { type } = assumption;
      const test = `sizeof(${type.name}) == ${sizeOf(type)} && alignof(${type.name}) == ${alignmentOf(type)}`;
      return staticAssertion(test, layoutMessage(type));
    }
    case 'packing':
      return [
        `namespace ${OWN_NAMESPACE} { struct Packing { long long kerngrad_word; }; }`,
        ...staticAssertion(
          `alignof(${OWN_NAMESPACE}::Packing) == ${assumption.bytes}`,
          'another packing of structs. Run it again with the flags and #pragma pack of this build.',
        ),
      ];
    case 'wavefront': {
      const message = `kerngrad assumed wavefronts of ${assumption.lanes} lanes. Run it with the --arch of this build.`;
      // From ROCm 7 on, only the generation tells.
      const lanes = '(__AMDGCN_WAVEFRONT_SIZE ? __AMDGCN_WAVEFRONT_SIZE : defined(__GFX9__) ? 64 : 32)';
      return [`#if ${lanes} != ${assumption.lanes}`, `#error ${stringLiteral(message)}`, '#endif'];
    }
    case 'wide-long':
      return staticAssertion('sizeof(long) == 8', 'that long is as wide as size_t. Write long long for both.');
    case 'signed-char':
      return staticAssertion('char(-1) < 0', 'that char is signed. Write signed char or unsigned char.');
  }
}

const under = (directive: string, lines: readonly string[]): string[] =>
  lines.length > 0 ? [directive, ...lines, '#endif'] : [];

function printGroup(assumptions: readonly Assumption[]): string[] {
  const isOfMacros = ({ kind }: Assumption) => kind === 'condition' || kind === 'macro';
  const offsets = assumptions.flatMap((each) => (each.kind === 'layout' ? printOffsets(each.type, each.fields) : []));
  return [
    ...under(`#ifndef ${SKIP_MACRO_CHECKS}`, assumptions.filter(isOfMacros).flatMap(printAssumption)),
    ...assumptions.filter((each) => !isOfMacros(each)).flatMap(printAssumption),
    // NVRTC has no constant `offsetof`.
    ...under('#ifndef __CUDACC_RTC__', offsets),
  ];
}

export function printAssumptions(assumptions: readonly Assumption[], { deviceMacro }: Vendor): string[] {
  if (assumptions.length === 0) return [];
  const lines = [
    '// These derivatives are only right for a build that reads the source as kerngrad did.',
    ...printGroup(assumptions.filter(({ isDeviceOnly }) => !isDeviceOnly)),
    ...under(`#ifdef ${deviceMacro}`, printGroup(assumptions.filter(({ isDeviceOnly }) => isDeviceOnly))),
  ];
  return [lines.join('\n')];
}
