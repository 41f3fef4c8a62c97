import type { Reporter, TestModule } from 'vitest/node';

/** Ends a test run with one plain line of counts. A file that fails to load counts as one failure. */
export default class CountReporter implements Reporter {
  onTestRunEnd(modules: readonly TestModule[], errors: readonly unknown[]): void {
    const count = (state: 'passed' | 'failed' | 'skipped') =>
      modules.flatMap(({ children }) => [...children.allTests(state)]).length;
    const broken = modules.filter((module) => !module.ok() && ![...module.children.allTests('failed')].length);
    console.log(
      `${count('passed')} passed, ${count('failed') + broken.length + errors.length} failed, ${count('skipped')} skipped`,
    );
  }
}
