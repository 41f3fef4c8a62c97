// The two panes of text: the source, and what the compiler makes of it.
import { cpp } from '@codemirror/lang-cpp';
import { syntaxHighlighting } from '@codemirror/language';
import { lintGutter, setDiagnostics, type Diagnostic as Mark } from '@codemirror/lint';
import { EditorState, Transaction, type Extension, type Text } from '@codemirror/state';
import type { Diagnostic, Location } from '@kerngrad/ir';
import { classHighlighter } from '@lezer/highlight';
import { EditorView, basicSetup } from 'codemirror';
import { SOURCE_NAME } from './state';

const viewIn = (parent: HTMLElement, label: string, ...extensions: Extension[]) =>
  new EditorView({
    parent,
    extensions: [
      basicSetup,
      cpp(),
      syntaxHighlighting(classHighlighter),
      EditorView.contentAttributes.of({ 'aria-label': label }),
      ...extensions,
    ],
  });

const everythingTo = ({ state }: EditorView, insert: string) => ({ from: 0, to: state.doc.length, insert });

/** The compiler counts columns in code points. */
function offsetOf(text: Text, { line, column }: Location): number {
  const { from, text: row } = text.line(Math.max(1, Math.min(line, text.lines)));
  return from + [...row].slice(0, column - 1).join('').length;
}

export function createSourceEditor(parent: HTMLElement, onEdit: () => void) {
  const listener = EditorView.updateListener.of(({ docChanged }) => docChanged && onEdit());
  const view = viewIn(parent, 'Source', lintGutter(), EditorView.lineWrapping, listener);

  function markOf({ severity, message, remedy, location }: Diagnostic): Mark[] {
    if (location?.file !== SOURCE_NAME) return [];
    const from = offsetOf(view.state.doc, location);
    const to = view.state.wordAt(from)?.to ?? from;
    return [{ from, to, severity: severity === 'note' ? 'info' : severity, message: [message, remedy].join('\n') }];
  }

  return {
    text: (): string => view.state.doc.toString(),
    /** Undo brings back what was there, if anything was. */
    replace(text: string): void {
      const annotations = Transaction.addToHistory.of(view.state.doc.length > 0);
      view.dispatch({ changes: everythingTo(view, text), selection: { anchor: 0 }, scrollIntoView: true, annotations });
    },
    mark: (diagnostics: readonly Diagnostic[]): void =>
      view.dispatch(setDiagnostics(view.state, diagnostics.flatMap(markOf))),
    goTo(location: Location): void {
      const anchor = offsetOf(view.state.doc, location);
      view.dispatch({ selection: { anchor }, effects: EditorView.scrollIntoView(anchor, { y: 'center' }) });
      view.focus();
    },
  };
}

export function createOutputPane(parent: HTMLElement) {
  const view = viewIn(parent, 'Output', EditorState.readOnly.of(true));
  return {
    text: (): string => view.state.doc.toString(),
    /** Puts the offset `top` at the top of the pane. Without it, the pane stays where it is. */
    show(text: string, top?: number): void {
      const { scrollTop } = view.scrollDOM;
      view.dispatch({ changes: everythingTo(view, text), annotations: Transaction.addToHistory.of(false) });
      if (top === undefined) view.scrollDOM.scrollTop = scrollTop;
      else view.dispatch({ effects: EditorView.scrollIntoView(top, { y: 'start' }) });
    },
  };
}
