import { Command, CommanderError } from 'commander';
import manifest from '../../../package.json' with { type: 'json' };
import { registerDiff, registerShortForm } from './commands/diff';
import { registerPasses } from './commands/passes';
import { EXIT, report, reportFailure } from './report';

const EXAMPLES = `
Examples:
  kerngrad diff wave.cu -o wave.ad.cuh    tangents and adjoints of every function in the file
  kerngrad diff wave.cu --kernel step --wrt speed,u --of next --mode reverse
  kerngrad check wave.cu --kernel step    compare them with finite differences
  kerngrad -r wave.cu step                the short form: -f is forward mode (the default), -r is reverse

Run 'kerngrad COMMAND --help' for a command's options.

Exit status: 0 done, 1 usage or unreadable file, 2 invalid source, 3 not differentiable,
4 a check failed, 70 a bug in kerngrad.`;

/** `diff` runs in builds, and should not wait for these to load. */
const OTHER_COMMANDS = {
  check: async () => (await import('./commands/check')).registerCheck,
  explain: async () => (await import('./commands/explain')).registerExplain,
  bench: async () => (await import('./commands/bench')).registerBench,
  bind: async () => (await import('./commands/bind')).registerBind,
  doctor: async () => (await import('./commands/doctor')).registerDoctor,
  opt: async () => (await import('./commands/opt')).registerOpt,
  spirv: async () => (await import('./commands/spirv')).registerSpirv,
};

/** Whether the arguments are surely those of `diff` or of its short form. */
const isDiff = (args: readonly string[]) =>
  args[0] === 'diff' ||
  (args.some((arg) => /\.cuh?$/.test(arg)) &&
    !args.some((arg) => arg in OTHER_COMMANDS || /^(-h|--help|help)$/.test(arg)));

async function createProgram(args: readonly string[]): Promise<Command> {
  const program = new Command('kerngrad')
    .description(manifest.description)
    .usage('COMMAND [options]\n       kerngrad [-f|--forward] [-r|--reverse] [--allow-unsupported] FILE [FUNCTION]')
    .version(manifest.version)
    .helpCommand(true)
    .addHelpText('after', EXAMPLES)
    .configureOutput({
      outputError: (text) => {
        const message = text
          .replace(/^error: /, '')
          .trim()
          .replaceAll('\n', ' ');
        report([{ severity: 'error', message, remedy: "run 'kerngrad --help' for usage" }]);
      },
    })
    .exitOverride();
  registerDiff(program);
  if (!isDiff(args)) for (const load of Object.values(OTHER_COMMANDS)) (await load())(program);
  registerPasses(program);
  registerShortForm(program);
  return program;
}

process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  // A reader such as `head` may stop early.
  if (error.code === 'EPIPE') return;
  report([{ severity: 'error', message: `cannot write to standard output: ${error.message}` }]);
  process.exitCode = EXIT.usage;
});

const args = process.argv.slice(2);
export const finished = createProgram(args)
  .then((program) => program.parseAsync(args, { from: 'user' }))
  .catch((error: unknown) => {
    process.exitCode = error instanceof CommanderError ? error.exitCode : reportFailure(error);
  });
