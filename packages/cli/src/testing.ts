import { Build, check, chooseRunner, formatCheck, toSpec, withTempFolder } from '@kerngrad/check';
import { assemblePipeline, type DifferentiateOptions } from '@kerngrad/compiler';
import { namesIn } from '@kerngrad/customise';
import type { SourceFile } from '@kerngrad/frontend';
import { readHeader } from './files';
import { prepareRun } from './prepare-run';

export { checkPass, type CheckPassOptions } from './check-pass';

export interface CheckRuleOptions extends DifferentiateOptions {
  /** As `kerngrad check --arg` takes them, such as `{ x: '0..3' }`. */
  readonly args?: Readonly<Record<string, string | number>> | undefined;
  /** The launch, for a kernel. */
  readonly grid?: string | number | undefined;
  readonly block?: string | number | undefined;
  readonly tolerance?: number | undefined;
}

/** A rule whose name is misspelled would leave the body to be differentiated, and to pass. */
function requireRuleInUse(source: SourceFile, options: DifferentiateOptions): void {
  const { ruled, read } = assemblePipeline(options);
  const { module, customDerivatives } = read(source, options);
  if (customDerivatives.length > 0 || ruled.length === 0 || namesIn(module).some((name) => ruled.includes(name)))
    return;
  throw new Error(`the source uses none of the functions that have rules: ${ruled.join(', ')}`);
}

/**
 * Runs the derivatives of a CUDA text's functions against finite differences, as `kerngrad check` does. It rejects if
 * they differ, and also where agreement would show nothing: a rule was passed over, or every derivative is zero.
 */
export async function checkRule(text: string, options: CheckRuleOptions = {}): Promise<void> {
  const { args, grid, block, tolerance, ...rest } = options;
  const spec = toSpec({ args, grid, block, tolerance });
  const source = { path: 'rule.cu', text };
  const asked = { readFile: readHeader, ...rest };
  requireRuleInUse(source, asked);
  const { unit, setups } = prepareRun(source, asked, spec, (result) => {
    const warnings = result.diagnostics.filter(({ severity }) => severity === 'warning');
    if (warnings.length > 0) throw new Error(warnings.map(({ message }) => message).join('\n'));
  });
  await withTempFolder(async (tempFolder) => {
    const build = new Build(await chooseRunner(tempFolder, undefined), unit);
    for (const setup of setups) {
      const result = await check(build, setup);
      if (!result.passed || result.vacuous) throw new Error(formatCheck(result));
    }
  });
}
