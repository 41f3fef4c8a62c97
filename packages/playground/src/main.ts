import { BackgroundCompiler } from './background';
import type { Catalogue, Compiled } from './compile';
import { createControls } from './controls';
import { byId, element, messageOf } from './dom';
import { createOutputPane, createSourceEditor } from './editor';
import { EXAMPLES, GAUSSIANS } from './examples';
import { setUpFit } from './fit/panel';
import { fitsInLink, fragmentOf, stateIn } from './link';
import { diagnosticItems, explanation } from './reports';
import { DEFAULT_STATE, commandFor, type State } from './state';

/** How long the typing must pause before it is compiled. */
const PAUSE_MILLISECONDS = 300;

const status = byId('status', HTMLElement);
const notice = byId('notice', HTMLElement);
const cancel = byId('cancel', HTMLButtonElement);
const retry = byId('retry', HTMLButtonElement);
const compiler = new BackgroundCompiler();

function setStatus(phase: 'busy' | 'done' | 'failed' | 'cancelled', text: string): void {
  status.textContent = text;
  document.body.dataset['phase'] = phase;
  cancel.hidden = phase !== 'busy';
  retry.hidden = phase !== 'cancelled';
}

/** Where the comment on a function starts. The support code before it matters less to a reader. */
function startOf(code: string, name: string | undefined): number {
  if (name === undefined) return 0;
  const head = new RegExp(`^(//.*\\n)*(@.*\\n|template.*\\n)?\\w.*\\b${name.replace(/^.*::|\W.*/g, '')}[(<]`, 'm');
  return head.exec(code)?.index ?? 0;
}

async function start(catalogue: Catalogue): Promise<void> {
  const editor = createSourceEditor(byId('source', HTMLElement), () => schedule(PAUSE_MILLISECONDS));
  const output = createOutputPane(byId('output', HTMLElement));
  const controls = createControls(catalogue, () => schedule(PAUSE_MILLISECONDS / 2));
  const current = (): State => ({ ...controls.read(), source: editor.text() });
  let timer: number | undefined;
  let shownPlace = '';

  function show(state: State, { diagnostics, output: made, ir }: Compiled): void {
    editor.mark(diagnostics);
    byId('diagnostics', HTMLElement).replaceChildren(...diagnosticItems(diagnostics, editor.goTo));
    const report = made
      ? explanation(made.adjoints, made.sites, editor.goTo)
      : [element('p', '', 'Nothing was written.')];
    byId('explanation', HTMLElement).replaceChildren(...report);
    const text = (state.view === 'ir' ? ir : made?.code) ?? '// Nothing was written. The errors are below the source.';
    const { companions = [], kernels = [], pullbacks = [] } = made?.manifest ?? {};
    const name = [...companions, ...kernels, ...pullbacks.map(({ backward }) => backward)].at(-1)?.name;
    const place = JSON.stringify([state.view, state.target, state.after, name]);
    output.show(text, place === shownPlace ? undefined : state.view === 'ir' ? 0 : startOf(text, name));
    shownPlace = place;
  }

  async function remember(state: State): Promise<void> {
    history.replaceState(null, '', fitsInLink(state) ? await fragmentOf(state) : location.pathname);
  }

  async function update(): Promise<void> {
    const state = current();
    const began = performance.now();
    byId('command', HTMLElement).textContent = commandFor(state);
    try {
      const [compiled] = await Promise.all([compiler.compile(state), remember(state)]);
      // Its places are those of a text that has changed since.
      if (!compiled || JSON.stringify(state) !== JSON.stringify(current())) return;
      show(state, compiled);
      if (compiled.output) setStatus('done', `Differentiated in ${Math.round(performance.now() - began)} ms`);
      else setStatus('failed', 'Not differentiated');
    } catch (error) {
      setStatus('cancelled', messageOf(error));
    }
  }

  function schedule(delay: number): void {
    clearTimeout(timer);
    timer = window.setTimeout(update, delay);
    setStatus('busy', 'Compiling…');
  }

  function load(state: State): void {
    notice.textContent = '';
    controls.write(state);
    editor.replace(state.source);
    shownPlace = '';
    schedule(0);
  }

  async function followLink(): Promise<void> {
    const linked = await stateIn(location.hash);
    if (linked) return load(linked);
    if (editor.text() === '') load({ ...DEFAULT_STATE, source: GAUSSIANS });
    if (location.hash) notice.textContent = 'That link is damaged or cut short, so it was not opened.';
  }

  async function copy(text: string, what: string): Promise<void> {
    try {
      await navigator.clipboard.writeText(text);
      notice.textContent = `Copied the ${what}.`;
    } catch {
      notice.textContent = `The browser does not allow copying. Select the ${what} and copy it yourself.`;
    }
  }

  const examples = byId('example', HTMLSelectElement);
  examples.append(...Object.keys(EXAMPLES).map((name) => new Option(name)));
  examples.onchange = () => {
    const { view, after } = current();
    load({ ...DEFAULT_STATE, view, after, ...EXAMPLES[examples.value] });
    examples.selectedIndex = 0;
  };
  cancel.onclick = () => {
    clearTimeout(timer);
    compiler.cancel();
    setStatus('cancelled', 'Cancelled');
  };
  retry.onclick = () => schedule(0);
  byId('copy', HTMLButtonElement).onclick = () => copy(output.text(), 'text');
  byId('share', HTMLButtonElement).onclick = async () => {
    if (!fitsInLink(current())) return void (notice.textContent = 'The source is too long for a link.');
    await remember(current());
    await copy(location.href, 'link in the address bar');
  };
  addEventListener('hashchange', followLink);
  setUpFit(() => {
    if (/\bsplat\b/.test(editor.text())) return editor.text();
    load({ ...DEFAULT_STATE, source: GAUSSIANS, view: current().view });
    notice.textContent = "The editor now has the demonstration's kernel. Undo brings yours back.";
    return GAUSSIANS;
  });
  await followLink();
}

try {
  const catalogue = await compiler.catalogue();
  if (catalogue) await start(catalogue);
} catch (error) {
  setStatus('failed', messageOf(error));
}
