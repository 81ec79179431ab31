// What the editor and the page say to each other. src/browser/code_editor.rs has the other side.

export interface Options {
  label: string;
  placeholder: string;
  /** A whole plan, with line numbers and notes beside its lines. Or a field: for statements, or for an expression. */
  shape: "sheet" | "block" | "line";
}

export interface Mark {
  /** From 1. */
  line: number;
  isError: boolean;
  message: string;
  /** Where the underline starts, in characters from 0. */
  from: number | null;
  /** Or the code to underline. */
  code: string | null;
}

export interface Suggestion {
  label: string;
  kind: "variable" | "field" | "argument" | "tool" | "python";
  detail: string;
  about: string;
}

export type Happening = { edited: { text: string; isPasted: boolean } } | { movedTo: number } | "done";

export interface Page {
  tell(happening: Happening): void;
  /** The plan's text before and after a field's code. */
  ask(question: "surroundings"): [string, string];
  /** `members` is a plan that ends by assigning a list of the value to `PROBE`. */
  ask(question: "names" | { members: string } | { arguments: string }): Suggestion[];
  ask(question: { value: { line: number; name: string; path: (string | number)[] } }): [type: string, value: string | null] | null;
}

export const PROBE = "probe_for_members";
