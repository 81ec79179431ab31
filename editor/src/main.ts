// The editor for Python, which the page fetches on first need. scripts/bundle-editor.sh bundles it.

import { closeBrackets, closeBracketsKeymap } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap, insertNewlineAndIndent } from "@codemirror/commands";
import { pythonLanguage } from "@codemirror/lang-python";
import { bracketMatching, indentOnInput, indentUnit } from "@codemirror/language";
import { Annotation, Transaction, type Extension } from "@codemirror/state";
import { EditorView, keymap, lineNumbers, placeholder } from "@codemirror/view";

import { completion } from "./completion.ts";
import { hover } from "./hover.ts";
import { marks, setMarks } from "./marks.ts";
import type { Mark, Options, Page } from "./page.ts";
import { theme } from "./theme.ts";

const fromPage = Annotation.define<boolean>();

function reporting(page: Page): Extension {
  let hasHadPaste = false;
  const listener = EditorView.updateListener.of(({ transactions, state, docChanged, selectionSet }) => {
    const was = (...events: string[]) => transactions.some((one) => events.some((event) => one.isUserEvent(event)));
    if (transactions.some((one) => one.docChanged && !one.annotation(fromPage))) {
      // Undo and redo can bring pasted text back.
      const isPasted = was("input.paste", "input.drop") || (hasHadPaste && was("undo", "redo"));
      hasHadPaste ||= isPasted;
      page.tell({ edited: { text: state.doc.toString(), isPasted } });
    }
    if (docChanged || selectionSet) page.tell({ movedTo: state.doc.lineAt(state.selection.main.head).number });
  });
  const handlers = EditorView.domEventHandlers({
    blur: () => page.tell("done"),
    // The page opens a dropped file.
    drop: (event) => Boolean(event.dataTransfer?.files.length),
  });
  return [listener, handlers];
}

/** Left to type over coloured text, Chromium carries the colour over in an inline style, which the content policy forbids. */
const typingOver = EditorView.domEventHandlers({
  beforeinput(event, view) {
    // The editor's own selection may lag behind. Only Chromium has this method.
    const [text, selected] = [event.data, (view.root as Partial<Document>).getSelection?.()];
    if (event.inputType !== "insertText" || text === null || selected?.type !== "Range") return false;
    const range = selected.getRangeAt(0);
    const [from, to] = [view.posAtDOM(range.startContainer, range.startOffset), view.posAtDOM(range.endContainer, range.endOffset)];
    const insert = view.state.toText(text);
    const typing = () =>
      view.state.update({ changes: { from, to, insert }, selection: { anchor: from + insert.length }, userEvent: "input.type", scrollIntoView: true });
    if (!view.state.facet(EditorView.inputHandler).some((handle) => handle(view, from, to, text, typing))) view.dispatch(typing());
    return true;
  },
});

/** Tab is left to the browser, so that the keyboard can always leave, and Mod-Enter to the page, which runs. */
function keys({ shape }: Options, page: Page): Extension {
  const commit = () => {
    page.tell("done");
    return true;
  };
  const ofLine = shape === "line" ? [{ key: "Enter", run: commit, shift: insertNewlineAndIndent }] : [];
  return keymap.of([...ofLine, ...closeBracketsKeymap, ...defaultKeymap.filter(({ key }) => key !== "Mod-Enter"), ...historyKeymap]);
}

/** Replaces only what differs, so that the caret and the scroll position stay. */
function difference(old: string, text: string) {
  const shorter = Math.min(old.length, text.length);
  let [from, kept] = [0, 0];
  while (from < shorter && old[from] === text[from]) from++;
  while (kept < shorter - from && old.at(-1 - kept) === text.at(-1 - kept)) kept++;
  return { from, to: old.length - kept, insert: text.slice(from, text.length - kept) };
}

export function mount(host: HTMLElement, options: Options, text: string, page: Page) {
  // Here CodeMirror adopts its style sheets. In a document it would write them inline, which the content policy forbids.
  const root = host.shadowRoot ?? host.attachShadow({ mode: "open" });
  const extensions = [
    pythonLanguage,
    indentUnit.of("    "),
    indentOnInput(),
    bracketMatching(),
    closeBrackets(),
    history(),
    completion(page),
    hover(page),
    marks,
    reporting(page),
    typingOver,
    keys(options, page),
    options.shape === "sheet" ? lineNumbers() : [],
    options.placeholder ? placeholder(options.placeholder) : [],
    EditorView.lineWrapping,
    EditorView.contentAttributes.of({ "aria-label": options.label, tabindex: "0" }),
    theme(options.shape === "sheet"),
  ];
  const view = new EditorView({ root, parent: root, doc: text, extensions });
  return {
    setText(text: string) {
      const [old, wanted] = [view.state.doc.toString(), view.state.toText(text).toString()];
      const annotations = [fromPage.of(true), Transaction.addToHistory.of(false)];
      if (old !== wanted) view.dispatch({ changes: difference(old, wanted), annotations });
    },
    setMarks: (json: string) => view.dispatch({ effects: setMarks.of(JSON.parse(json) as Mark[]) }),
    focus: () => view.focus(),
    destroy: () => view.destroy(),
  };
}
