// Times a host function's companions against it, once the two agree.
import type { BenchResult, Timing } from '../bench';
import { RunFailure } from '../run/program';
import type { ProgramBuild } from './build';
import { precisionOf } from './check';
import { portsOf } from './main-function';
import { sweepOf } from './sweep';

const TOLERANCES = { double: 1e-9, float: 5e-3 };

export async function benchProgram(build: ProgramBuild): Promise<BenchResult> {
  const { program, modes } = build.unit;
  const { name } = program;
  const errors: Record<string, number> = {};
  try {
    const run = await build.optimised();
    const adjoints = modes.includes('reverse') ? await run({ command: 'adjoint' }) : undefined;
    for (const [port, { name: input, isInput }] of portsOf(program).entries()) {
      if (!isInput || !adjoints || !modes.includes('forward')) continue;
      const tangent = (await run({ command: 'tangent', port }))('tangent');
      const distance = Math.abs(tangent - adjoints(`adjoint_${port}`));
      const error = distance === 0 ? 0 : distance / Math.max(Math.abs(tangent), adjoints(`size_${port}`));
      errors[`dot test by ${input}`] = error;
      if (!(error <= TOLERANCES[precisionOf(program)]))
        throw new RunFailure('stop', `by ${input}, the tangent and the adjoint differ by ${error}`);
    }
    const times = await run({ command: 'times' });
    const timings = Object.entries({ primal: '', tangent: '_d', adjoint: '_b' }).flatMap(
      ([role, suffix]): [string, Timing][] => {
        const milliseconds = times(`${role}_median`);
        const range = { fastest: times(`${role}_fastest`), slowest: times(`${role}_slowest`) };
        return Number.isNaN(milliseconds)
          ? []
          : [[role, { kernel: name + suffix, milliseconds, ...range, registers: 0, localBytes: 0, sharedBytes: 0 }]];
      },
    );
    return {
      name,
      errors,
      problems: [],
      timings: Object.fromEntries(timings),
      ...(adjoints && { sweep: sweepOf(adjoints) }),
    };
  } catch (error) {
    if (!(error instanceof RunFailure)) throw error;
    return { name, errors, problems: [error.message], timings: {} };
  }
}
