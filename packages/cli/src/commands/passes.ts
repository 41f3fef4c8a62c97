import { assemblePipeline } from '@kerngrad/compiler';
import { STAGES } from '@kerngrad/ir';
import { stagesAlong, type Pass } from '@kerngrad/pipeline';
import type { Command } from 'commander';
import { addPipelineOptions, resolveOptions, type CompileFlags } from '../compile-options';

function describe({ name, description, needs = [], provides = [], required }: Pass, width: number): string {
  const notes = [
    ...(needs.length ? [`needs ${needs.join(', ')}`] : []),
    ...(provides.length ? [`provides ${provides.join(', ')}`] : []),
    ...(required ? ['required'] : []),
  ];
  return `  ${name.padEnd(width)}  ${description}${notes.length ? ` (${notes.join('; ')})` : ''}`.trimEnd();
}

function section(title: string, passes: readonly Pass[], width: number): string[] {
  return passes.length ? [[`${title}:`, ...passes.map((pass) => describe(pass, width))].join('\n')] : [];
}

function describeStages(passes: readonly Pass[], unused: readonly Pass[]): string {
  const width = Math.max(...[...passes, ...unused].map(({ name }) => name.length));
  const stages = stagesAlong(passes);
  const sections = STAGES.flatMap((stage) =>
    section(
      `Stage ${stage}`,
      passes.filter((_, i) => stages[i] === stage),
      width,
    ),
  );
  return [...sections, ...section('Not in the pipeline', unused, width)].join('\n\n');
}

export function registerPasses(program: Command): void {
  const command = program.command('passes').description('list the stages of the pipeline and their passes, in order');
  addPipelineOptions(command)
    .option('--names', 'print only the names, as --passes takes them')
    .action(async (flags: CompileFlags & { readonly names?: boolean }) => {
      const { passes, known } = assemblePipeline(await resolveOptions(flags));
      const unused = [...new Map(known.map((pass) => [pass.name, pass])).values()].filter(
        ({ name }) => !passes.some((pass) => pass.name === name),
      );
      const text = flags.names ? passes.map(({ name }) => name).join(',') : describeStages(passes, unused);
      process.stdout.write(`${text}\n`);
    });
}
