import { LOOP_MARKS, type LoopMark } from '@kerngrad/pipeline';
import { InvalidArgumentError, Option, type Command } from 'commander';
import { SETTINGS, type Setting, type SettingKey, type ValueTypes } from './settings';

export function repeated(value: string, earlier: readonly string[] = []): string[] {
  if (value.trim() === '') throw new InvalidArgumentError('It is empty.');
  return [...earlier, value];
}

export function commaSeparated(value: string, earlier: readonly string[] = []): string[] {
  const names = value.split(',').map((name) => name.trim());
  if (names.includes('')) throw new InvalidArgumentError('Give names separated by commas.');
  return [...earlier, ...names];
}

function macro(value: string, earlier: Readonly<Record<string, string>> = {}): Record<string, string> {
  const [, name, body = '1'] = /^([\p{L}_$][\p{L}\p{N}_$]*(?:\([^)]*\))?)(?:=(.*))?$/su.exec(value) ?? [];
  if (name === undefined) throw new InvalidArgumentError('Give NAME or NAME=VALUE.');
  return { ...earlier, [name]: body };
}

function loopMark(value: string, earlier: Readonly<Record<string, LoopMark>> = {}): Record<string, LoopMark> {
  const [, place, word] = /^(.+)=(\w+)$/.exec(value) ?? [];
  const mark = LOOP_MARKS.find((each) => each === word);
  if (!place || !mark) throw new InvalidArgumentError(`Give [FILE:]LINE=MARK, with one of ${LOOP_MARKS.join(', ')}.`);
  return { ...earlier, [place]: mark };
}

function byteCount(value: string): number {
  if (!/^\d{1,9}$/.test(value)) throw new InvalidArgumentError('Give a whole number of bytes.');
  return Number(value);
}

function count(value: string): number {
  if (!/^\d{1,9}$/.test(value)) throw new InvalidArgumentError('Give a whole number.');
  return Number(value);
}

function batched(value: string, earlier: Readonly<Record<string, number>> = {}): Record<string, number> {
  const [, names, size] = /^([^=]+)=(\d+)$/.exec(value) ?? [];
  if (!names || !size) throw new InvalidArgumentError('Give NAME=K, such as spot=4, or spot,vol=4.');
  return { ...earlier, ...Object.fromEntries(commaSeparated(names).map((name) => [name, count(size)])) };
}

/** Each reads a flag's argument, and is given what the same flag has collected so far. */
const PARSERS: Record<keyof ValueTypes, ((text: string, earlier: never) => unknown) | undefined> = {
  switch: undefined,
  text: undefined,
  path: undefined,
  count,
  order: count,
  bytes: byteCount,
  names: commaSeparated,
  list: repeated,
  macros: macro,
  loopMarks: loopMark,
  sizes: batched,
};

/** A flag whose value is kept under its key in the configuration. */
class SettingOption extends Option {
  constructor(private readonly key: SettingKey) {
    const { flag, help, type }: Setting = SETTINGS[key];
    super(flag, help);
    const parse = typeof type === 'string' && PARSERS[type];
    if (parse) this.argParser(parse as (text: string, earlier: unknown) => unknown);
    if (typeof type !== 'string') this.choices(type);
  }

  override attributeName(): string {
    return this.key;
  }
}

/** Adds the flags of one of the groups in settings.ts. */
export function addSettings(command: Command, group: Partial<typeof SETTINGS>): Command {
  for (const key of Object.keys(group) as SettingKey[]) command.addOption(new SettingOption(key));
  return command;
}
