import { isPrefix, type Access, type Root } from '@kerngrad/analysis';
import { int, pointee, sizeOf } from '@kerngrad/ir';
import type { Builder, Operand } from '@kerngrad/ir';
import type { SaveStrategy } from './save-strategy';

/** Copies the parts of an object that `paths` lead to or through. */
function copy(
  b: Builder,
  to: Operand,
  from: Operand,
  paths: readonly (readonly string[])[],
  path: readonly string[] = [],
): void {
  const type = pointee(from);
  if (!paths.some((each) => isPrefix(each, path) || isPrefix(path, each))) return;
  if (type.kind === 'array')
    b.range('i', int(0), int(type.length), int(1), (i) => copy(b, b.element(to, i), b.element(from, i), paths, path));
  else if (type.kind === 'struct')
    for (const { name } of type.fields) copy(b, b.member(to, name), b.member(from, name), paths, [...path, name]);
  else b.store(to, b.load(from));
}

/** Keeps whole copies of a private object. */
export function snapshotStrategy(root: Root, writes: readonly Access[]): SaveStrategy {
  const type = pointee(root.value);
  const paths = writes.map(({ place }) => place.path);
  return {
    choice: 'snapshot',
    reason: 'it is private, and copying it costs less than logging its writes',
    slotBytes: sizeOf(type),
    ownBytes: () => 0,
    declare(b, { slots }) {
      const tape = slots(type, `${root.value.name ?? 'array'}_tape`);
      return {
        save: (slot) => copy(b, tape(slot), root.value, paths),
        load: (slot) => copy(b, root.value, tape(slot), paths),
      };
    },
  };
}
