// The libraries whose calls a host function may make. A plugin's `libraryRules` add to these.
import type { LibraryRule } from '@kerngrad/ir';

export const LIBRARY_RULES: readonly LibraryRule[] = [];
