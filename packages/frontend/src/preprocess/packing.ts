import { refuse, type Location } from '@kerngrad/ir';
import type { Token } from './token';

const SIZES = ['1', '2', '4', '8', '16'];

/** Follows `#pragma pack`. */
export function createPacking() {
  const saved: { readonly label: string | undefined; readonly bytes: number | undefined }[] = [];
  let bytes: number | undefined;

  function pop(label: string | undefined): void {
    const labelled = saved.findLastIndex((each) => label !== undefined && each.label === label);
    const [restored] = saved.splice(labelled);
    if (restored) bytes = restored.bytes;
  }

  return {
    /** The most that a member of a class may be aligned to here, if there is a limit. */
    current: (): number | undefined => bytes,

    /** Takes what follows the word `pack`. */
    obey(operand: readonly Token[], location: Location): void {
      const [action, label] = operand.filter(({ kind }) => kind === 'identifier').map(({ text }) => text);
      const size = operand.find(({ kind }) => kind === 'number')?.text;
      const isKnownAction = action === undefined || ['push', 'pop', 'show'].includes(action);
      if (operand[0]?.text !== '(' || !isKnownAction || (size !== undefined && size !== '0' && !SIZES.includes(size))) {
        const remedy = 'Write 1, 2, 4, 8 or 16, and not a macro, which only some compilers expand here.';
        refuse(location, 'this form of #pragma pack is not supported', remedy);
      }
      if (action === 'push') saved.push({ label, bytes });
      if (action === 'pop') pop(label);
      if (size !== undefined || action === undefined) bytes = Number(size) || undefined;
    },
  };
}
