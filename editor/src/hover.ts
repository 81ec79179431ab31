// The type of what the pointer rests on, and its value in the last run.

import { syntaxTree } from "@codemirror/language";
import type { EditorState, Extension } from "@codemirror/state";
import { hoverTooltip } from "@codemirror/view";
import type { SyntaxNode } from "@lezer/common";

import type { Page } from "./page.ts";

/** A variable's name and the way into it, for such as `order.lines[0]["unit price"]`. */
function pathOf(state: EditorState, node: SyntaxNode | null): [string, ...(string | number)[]] | undefined {
  const text = (part: SyntaxNode) => state.sliceDoc(part.from, part.to);
  if (node?.name === "VariableName") return [text(node)];
  const key = node?.name === "MemberExpression" ? node.firstChild?.nextSibling?.nextSibling : undefined;
  const owner = key && pathOf(state, node!.firstChild);
  if (!key || !owner) return undefined;
  if (key.name === "PropertyName") return [...owner, text(key)];
  if (key.name === "String") return [...owner, text(key).slice(1, -1)];
  return /^\d{1,9}$/.test(text(key)) ? [...owner, Number(text(key))] : undefined;
}

function element(tag: string, className: string, text: string): HTMLElement {
  return Object.assign(document.createElement(tag), { className, textContent: text });
}

export function hover(page: Page): Extension {
  const tooltip: Parameters<typeof hoverTooltip>[0] = ({ state }, at, side) => {
    const word = syntaxTree(state).resolveInner(at, side);
    const isKeyword = word.parent?.name === "ArgList" && word.nextSibling?.name === "AssignOp";
    const way = isKeyword ? undefined : pathOf(state, word.name === "PropertyName" ? word.parent : word);
    if (!way) return null;
    const [name, ...path] = way;
    const known = page.ask({ value: { line: state.doc.lineAt(at).number, name, path } });
    if (!known) return null;
    const [type, value] = known;
    const dom = element("div", "value", "");
    dom.setAttribute("role", "tooltip");
    dom.append(element("div", "value-type", value === null ? type : `${type} · in the last run`));
    if (value !== null) dom.append(element("pre", "value-text", value));
    return { pos: word.from, end: word.to, above: true, create: () => ({ dom }) };
  };
  return hoverTooltip(tooltip, { hideOnChange: true });
}
