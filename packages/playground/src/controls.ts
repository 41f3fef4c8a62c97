// The fields and tabs that hold all of the state but its source.
import type { Catalogue } from './compile';
import { byId, element } from './dom';
import { DEFAULT_STATE, type State } from './state';

export type Settings = Omit<State, 'source'>;

const optionsFor = (values: readonly string[]) => values.map((value) => new Option(value));

export function createControls({ targets, loopStrategies, passes }: Catalogue, onChange: () => void) {
  const fields = {
    target: byId('target', HTMLSelectElement),
    mode: byId('mode', HTMLSelectElement),
    kernel: byId('kernel', HTMLInputElement),
    wrt: byId('wrt', HTMLInputElement),
    of: byId('of', HTMLInputElement),
    loopStrategy: byId('loop-strategy', HTMLSelectElement),
    after: byId('after', HTMLSelectElement),
  };
  const keys = Object.keys(fields) as (keyof typeof fields)[];
  const tabs = [...document.querySelectorAll<HTMLButtonElement>('[role=tab]')];
  let { view } = DEFAULT_STATE;

  fields.target.append(...optionsFor(targets));
  fields.loopStrategy.append(...optionsFor(loopStrategies));
  for (const stage of new Set(passes.map((pass) => pass.stage))) {
    const selectors = passes.filter((pass) => pass.stage === stage).map(({ selector }) => selector);
    fields.after.append(Object.assign(element('optgroup', '', ...optionsFor(selectors)), { label: `Stage ${stage}` }));
  }

  function open(wanted: string): void {
    view = tabs.some(({ value }) => value === wanted) ? wanted : DEFAULT_STATE.view;
    for (const tab of tabs) tab.ariaSelected = String(tab.value === view);
    for (const part of document.querySelectorAll<HTMLElement>('[data-views]'))
      part.hidden = !part.dataset['views']?.split(' ').includes(view);
  }

  for (const key of keys) fields[key].oninput = onChange;
  for (const tab of tabs) tab.onclick = () => (open(tab.value), onChange());

  return {
    read: (): Settings => ({
      ...DEFAULT_STATE,
      ...Object.fromEntries(keys.map((key) => [key, fields[key].value])),
      view,
    }),
    /** A choice that the page does not offer becomes the default. */
    write(settings: Settings): void {
      for (const key of keys) {
        fields[key].value = settings[key];
        if (fields[key].value !== settings[key]) fields[key].value = DEFAULT_STATE[key];
      }
      open(settings.view);
    },
  };
}
