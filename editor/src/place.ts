// What stands at the caret, in a text that is seldom valid while it is typed.

import { pythonLanguage } from "@codemirror/lang-python";
import type { SyntaxNode } from "@lezer/common";

import { PROBE } from "./page.ts";

export type Place = { kind: "member"; probe: string } | { kind: "name"; locals: string[]; call?: { callee: string; given: string[] } };

function children(node: SyntaxNode): SyntaxNode[] {
  const all = [];
  for (let child = node.firstChild; child; child = child.nextSibling) all.push(child);
  return all;
}

/** The node itself, then those around it. */
function trail(node: SyntaxNode): SyntaxNode[] {
  const all = [node];
  for (let outer = node.parent; outer; outer = outer.parent) all.push(outer);
  return all;
}

interface Binder {
  target: string;
  over: string;
}

class Source {
  constructor(
    readonly text: string,
    readonly caret: number,
  ) {}

  of(node: SyntaxNode): string {
    return this.text.slice(node.from, node.to);
  }

  /** The `for` clauses of a comprehension whose variables can be read at the caret. */
  clauses(node: SyntaxNode): Binder[] {
    const parts = /Comprehension|ArgList/.test(node.name) ? children(node) : [];
    const fors = parts.filter((part) => part.name === "for");
    return fors.flatMap((word) => {
      const within = parts.find((part) => part.name === "in" && part.from > word.from);
      const over = within?.nextSibling;
      if (!within || !over || (this.caret > fors[0].from && this.caret <= over.to)) return [];
      return [{ target: this.text.slice(word.to, within.from), over: this.of(over) }];
    });
  }

  /** A `key=lambda row: …` is given the items of the call's first argument, or of the list that is sorted. */
  key(node: SyntaxNode): Binder[] {
    if (node.name !== "LambdaExpression") return [];
    const [parameter, list] = [node.getChild("ParamList"), node.parent];
    if (!parameter || list?.name !== "ArgList") return [];
    const callee = list.prevSibling;
    const over = callee?.name === "MemberExpression" ? callee.firstChild : list.firstChild?.nextSibling;
    return over && over.to <= node.from ? [{ target: this.of(parameter), over: this.of(over) }] : [];
  }

  /** The lines up to the caret's statement, and in its place one that makes a list of `owner`. */
  probe(around: SyntaxNode[], owner: string, binders: Binder[]): string {
    const statement = around.find((node) => /^(Body|Script)$/.test(node.parent?.name ?? ""));
    const clauses = binders.map(({ target, over }) => ` for ${target} in ${over}`).join("");
    const isOpenTry = (node: SyntaxNode) => node.name === "Body" && node.prevSibling?.name === "try";
    const handlers = around.filter(isOpenTry).map(({ parent }) => {
      const margin = this.text.slice(this.text.lastIndexOf("\n", parent!.from) + 1, parent!.from);
      return `\n${margin}except Exception:\n${margin}    pass`;
    });
    return `${this.text.slice(0, statement?.from)}${PROBE} = [${owner}${clauses}]${handlers.join("")}\n`;
  }

  /** The call, if the name at the caret starts one of its arguments. */
  call(name: SyntaxNode): { callee: string; given: string[] } | undefined {
    const list = name.parent;
    if (list?.name !== "ArgList" || !list.prevSibling || !/^[(,]$/.test(name.prevSibling?.name ?? "")) return undefined;
    const keywords = list.getChildren("VariableName").filter((it) => it.nextSibling?.name === "AssignOp");
    return { callee: this.of(list.prevSibling), given: keywords.map((it) => this.of(it)) };
  }
}

/** The place between `before` and `after`, where a word starts. There is none in a comment or in quotes. */
export function placeBetween(before: string, after: string): Place | undefined {
  // With a word there, what is half typed parses.
  const source = new Source(`${before}x${after}`, before.length);
  const word = pythonLanguage.parser.parse(source.text).resolveInner(source.caret, 1);
  const around = trail(word);
  const binders = [...around].reverse().flatMap((node) => [...source.clauses(node), ...source.key(node)]);
  if (word.name === "PropertyName" && word.prevSibling && word.parent) {
    const owner = source.text.slice(word.parent.from, word.prevSibling.from);
    return { kind: "member", probe: source.probe(around, owner, binders) };
  }
  if (word.name !== "VariableName") return undefined;
  return { kind: "name", locals: binders.flatMap(({ target }) => target.match(/[\p{L}_][\p{L}\d_]*/gu) ?? []), call: source.call(word) };
}
