// Faults and findings, shown on their lines.

import { StateEffect, StateField, type Text } from "@codemirror/state";
import { Decoration, EditorView } from "@codemirror/view";

import type { Mark } from "./page.ts";

export const setMarks = StateEffect.define<Mark[]>();

function underlined(text: string, { from, code }: Mark): [number, number] {
  const found = code ? text.indexOf(code) : -1;
  if (code && found >= 0) return [found, found + code.length];
  // A fault at the end of a line underlines its last character.
  const characters = [...text];
  const start = from === null ? text.search(/\S|$/) : characters.slice(0, Math.min(from, characters.length - 1)).join("").length;
  return [start, text.length];
}

function decorations(doc: Text, all: Mark[]) {
  const ranges = all.flatMap((mark) => {
    const line = doc.line(Math.max(1, Math.min(mark.line, doc.lines)));
    const [tone, sign] = mark.isError ? ["danger", "✕"] : ["warning", "⚠"];
    const attributes = { "data-line": String(line.number), "data-note": `${sign} ${mark.message.replaceAll("`", "")}` };
    const [from, to] = underlined(line.text, mark);
    const underline = from < to ? [Decoration.mark({ class: "faulty" }).range(line.from + from, line.from + to)] : [];
    return [Decoration.line({ class: `marked ${tone}`, attributes }).range(line.from), ...underline];
  });
  return Decoration.set(ranges, true);
}

export const marks = StateField.define<Mark[]>({
  create: () => [],
  update: (held, { effects }) => effects.find((effect) => effect.is(setMarks))?.value ?? held,
  provide: (field) => [
    EditorView.decorations.compute([field, "doc"], (state) => decorations(state.doc, state.field(field))),
    EditorView.contentAttributes.from(field, (all) => ({ "aria-invalid": String(all.some((mark) => mark.isError)) })),
  ],
});
