// Completion. The page knows the types and the tools, and this says what to ask it.

import { acceptCompletion, autocompletion, closeCompletion, selectedCompletion } from "@codemirror/autocomplete";
import type { Completion, CompletionContext, CompletionResult } from "@codemirror/autocomplete";
import { localCompletionSource } from "@codemirror/lang-python";
import { Prec, type Extension } from "@codemirror/state";
import { keymap, type EditorView } from "@codemirror/view";

import type { Page, Suggestion } from "./page.ts";
import { placeBetween } from "./place.ts";

const KEYWORDS =
  "False None True and as assert break continue def del elif else except for from if import in is lambda not or pass raise return try while".split(" ");
const BOOSTS = { argument: 3, field: 2, variable: 2, tool: 1, python: 0 };

const isName = (text: string) => /^[\p{L}_][\p{L}\d_]*$/u.test(text) && !KEYWORDS.includes(text);

function option({ label, kind, detail, about }: Suggestion): Completion {
  const plain = { label, detail, info: about || undefined, boost: BOOSTS[kind] };
  if (kind === "argument") return { ...plain, label: `${label}=` };
  if (kind !== "field" || isName(label)) return plain;
  // Such a field has no spelling with a dot.
  const insert = `[${JSON.stringify(label)}]`;
  const apply = (view: EditorView, _: Completion, from: number, to: number) =>
    view.dispatch({ changes: { from: from - 1, to, insert }, selection: { anchor: from - 1 + insert.length }, userEvent: "input.complete" });
  return { ...plain, apply };
}

function complete(page: Page, context: CompletionContext): CompletionResult | null {
  const typed = /[\p{L}\d_]*$/u.exec(context.state.sliceDoc(Math.max(0, context.pos - 100), context.pos))![0];
  const from = context.pos - typed.length;
  const [own, rest] = [context.state.sliceDoc(0, from), context.state.sliceDoc(context.pos)];
  const isInvited = typed !== "" || context.explicit || /[.(]$|, $/.test(own.slice(-2));
  if (!isInvited || /^\d/.test(typed) || /(^|[^\w.])\d+\.$/.test(own.slice(-40))) return null;

  const [above, below] = page.ask("surroundings");
  const margin = /^ */.exec(above.slice(above.lastIndexOf("\n") + 1))![0];
  const indented = (text: string) => text.replaceAll("\n", `\n${margin}`);
  const place = placeBetween(above + indented(own), indented(rest) + below);
  if (!place) return null;
  const result = (options: Completion[]) => ({ from, options, validFor: /^[\p{L}\d_]*$/u });
  if (place.kind === "member") return result(page.ask({ members: place.probe }).map(option));

  const { call, locals } = place;
  const open = call ? page.ask({ arguments: call.callee }).filter(({ label }) => isName(label) && !call.given.includes(label)) : [];
  if (typed === "" && !context.explicit) return open.length > 0 ? { from, options: open.map(option) } : null;
  const assigned = [...locals, ...(localCompletionSource(context)?.options ?? []).map(({ label }) => label)];
  const all = [
    ...KEYWORDS.map((label) => ({ label })),
    ...assigned.map((label) => ({ label, boost: BOOSTS.variable })),
    ...[...page.ask("names"), ...open].map(option),
  ];
  // Of two with one label, the later says more.
  return result([...new Map(all.map((one) => [one.label, one])).values()]);
}

/** After a word that is typed out in full, Enter does what it does without the list. */
function closeIfTypedOut(view: EditorView): boolean {
  const [chosen, { head }] = [selectedCompletion(view.state), view.state.selection.main];
  if (chosen && view.state.sliceDoc(Math.max(0, head - chosen.label.length), head) === chosen.label) closeCompletion(view);
  return false;
}

export function completion(page: Page): Extension {
  const keys = [
    { key: "Enter", run: closeIfTypedOut },
    { key: "Tab", run: acceptCompletion },
  ];
  return [Prec.highest(keymap.of(keys)), autocompletion({ override: [(context) => complete(page, context)], icons: false })];
}
