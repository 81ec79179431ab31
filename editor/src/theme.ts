// The page's style sheets do not reach into a shadow root, but its custom properties do, so both themes follow.

import { HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { EditorView } from "@codemirror/view";
import { tags } from "@lezer/highlight";

const colours = HighlightStyle.define([
  { tag: [tags.keyword, tags.bool, tags.null], color: "var(--code-keyword)" },
  { tag: [tags.string, tags.escape], color: "var(--code-text)" },
  { tag: tags.number, color: "var(--code-number)" },
  { tag: [tags.function(tags.variableName), tags.function(tags.propertyName)], color: "var(--code-call)" },
  { tag: tags.comment, color: "var(--text-muted)", fontStyle: "italic" },
]);

const common = EditorView.theme({
  "&.cm-focused": { outline: "none" },
  ".cm-scroller": { font: "var(--text-small)/20px var(--font-mono)", fontVariantLigatures: "none", scrollbarWidth: "thin" },
  ".cm-content": { caretColor: "var(--text)" },
  ".cm-placeholder": { color: "var(--text-muted)" },
  "&.cm-focused .cm-matchingBracket": { backgroundColor: "var(--surface-hover)", outline: "1px solid var(--border-strong)" },
  "&.cm-focused .cm-nonmatchingBracket": { backgroundColor: "transparent" },
  ".danger": { "--tone": "var(--danger)", "--tone-soft": "var(--danger-soft)" },
  ".warning": { "--tone": "var(--warning)", "--tone-soft": "var(--warning-soft)" },
  ".faulty": { textDecoration: "underline wavy var(--tone)", textDecorationSkipInk: "none", textUnderlineOffset: "3px" },
  ".cm-tooltip": {
    border: "1px solid var(--border)",
    borderRadius: "var(--radius)",
    backgroundColor: "var(--surface)",
    boxShadow: "var(--shadow)",
    fontSize: "var(--text-small)",
  },
  ".cm-tooltip.cm-tooltip-autocomplete > ul": {
    maxWidth: "min(420px, 90vw)",
    maxHeight: "200px",
    padding: "var(--space-1)",
    fontFamily: "var(--font-mono)",
    scrollbarWidth: "thin",
    "& > li": { padding: "4px var(--space-2)", borderRadius: "4px" },
    "& > li[aria-selected]": { background: "var(--accent-soft)", color: "var(--text)" },
  },
  ".cm-completionMatchedText": { color: "var(--accent)", fontWeight: "600", textDecoration: "none" },
  ".cm-completionDetail": { marginLeft: "var(--space-3)", color: "var(--text-muted)", font: "1em var(--font)" },
  ".cm-tooltip.cm-completionInfo": { maxWidth: "280px", padding: "var(--space-2)", color: "var(--text-muted)" },
  ".value": { maxWidth: "min(460px, 90vw)", maxHeight: "260px", padding: "var(--space-2)", overflow: "auto" },
  ".value-type": { color: "var(--text-muted)" },
  ".value-text": { margin: "var(--space-1) 0 0", font: "1em/1.5 var(--font-mono)", whiteSpace: "pre-wrap", overflowWrap: "anywhere" },
});

const sheet = EditorView.theme({
  "&": { height: "100%" },
  ".cm-content": { padding: "var(--space-2) 0" },
  ".cm-line": { padding: "0 var(--space-3)" },
  ".cm-gutters": { border: "0", backgroundColor: "var(--surface-sunken)", color: "var(--text-muted)" },
  ".cm-lineNumbers .cm-gutterElement": { minWidth: "44px", padding: "0 var(--space-2)" },
  ".cm-line.marked": { position: "relative", paddingRight: "36%", backgroundColor: "var(--tone-soft)" },
  ".marked::after": {
    content: "attr(data-note)",
    position: "absolute",
    inset: "0 var(--space-2) auto 65%",
    overflow: "hidden",
    color: "var(--tone)",
    fontFamily: "var(--font)",
    textOverflow: "ellipsis",
    whiteSpace: "nowrap",
  },
});

const field = EditorView.theme({
  "&": { maxHeight: "340px" },
  ".cm-content": { padding: "4px 0" },
  // With no line numbers, a hanging indent tells a wrapped line from a new one.
  ".cm-line": { padding: "0 var(--space-2) 0 calc(var(--space-2) + 2ch)", textIndent: "-2ch" },
  ".cm-placeholder": { textIndent: "0" },
});

export const theme = (isSheet: boolean) => [syntaxHighlighting(colours), isSheet ? sheet : field, common];
