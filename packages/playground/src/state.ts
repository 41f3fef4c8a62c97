// What the page shows. A link holds all of it.

export interface State {
  readonly source: string;
  readonly target: string;
  readonly mode: string;
  /** These three are as the flags of their names take them, or empty. */
  readonly kernel: string;
  readonly wrt: string;
  readonly of: string;
  readonly loopStrategy: string;
  /** The tab that is open. */
  readonly view: string;
  /** The pass after which the IR is shown. */
  readonly after: string;
}

export const FRONTEND = 'frontend';

export const DEFAULT_STATE: State = {
  source: '',
  target: 'cuda',
  mode: 'both',
  kernel: '',
  wrt: '',
  of: '',
  loopStrategy: 'auto',
  view: 'code',
  after: FRONTEND,
};

export const SOURCE_NAME = 'kernel.cu';

const FLAGS = {
  target: '--target',
  mode: '--mode',
  kernel: '--kernel',
  wrt: '--wrt',
  of: '--of',
  loopStrategy: '--loop-strategy',
};

const quoted = (word: string) => (/^[\w,.:]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);

/** The command that writes the same derivatives. */
export function commandFor(state: State): string {
  const keys = (Object.keys(FLAGS) as (keyof typeof FLAGS)[]).filter((key) => state[key].trim() !== DEFAULT_STATE[key]);
  return ['kerngrad diff', SOURCE_NAME, ...keys.map((key) => `${FLAGS[key]} ${quoted(state[key].trim())}`)].join(' ');
}
