import type { Pass } from '@kerngrad/pipeline';
import type { Command } from 'commander';
import { assemblePipeline } from '../assemble';
import { addPipelineOptions, resolveOptions, type CompileFlags } from '../compile-options';

function describe(passes: readonly Pass[], width: number): string[] {
  return passes.flatMap(({ name, description, needs = [], provides = [] }) => {
    const order = Object.entries({ needs, provides }).flatMap(([verb, list]) =>
      list.length ? `${verb} ${list.join(', ')}` : [],
    );
    return `${name.padEnd(width)}  ${description}${order.length ? ` (${order.join('; ')})` : ''}`.trimEnd();
  });
}

export function registerPasses(program: Command): void {
  const command = program.command('passes').description('list the passes of the pipeline, in order');
  addPipelineOptions(command)
    .option('--names', 'print only the names, as --passes takes them')
    .action(async (flags: CompileFlags & { readonly names?: boolean }) => {
      const { passes, known } = assemblePipeline(await resolveOptions(flags));
      const unused = [...new Map(known.map((pass) => [pass.name, pass])).values()].filter(
        ({ name }) => !passes.some((pass) => pass.name === name),
      );
      const width = Math.max(...[...passes, ...unused].map(({ name }) => name.length));
      const others = unused.length ? ['', 'Not in the pipeline:', ...describe(unused, width)] : [];
      const lines = flags.names ? [passes.map(({ name }) => name).join(',')] : [...describe(passes, width), ...others];
      process.stdout.write(`${lines.join('\n')}\n`);
    });
}
