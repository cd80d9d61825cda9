// Completes the words of the language and the user's own names. It keeps out of the way of dice, labels and comments.

import { acceptCompletion, autocompletion, type Completion, type CompletionContext, type CompletionResult } from "@codemirror/autocomplete";
import { syntaxTree } from "@codemirror/language";
import type { Extension } from "@codemirror/state";
import { keymap } from "@codemirror/view";

import type { Language } from "../engine/protocol";
import { WORDS } from "./words";

/** Fewer letters than this get a list only on Ctrl+Space. */
const FEWEST_LETTERS = 2;
const NAME = /\p{L}[\p{L}\p{N}_]*/gu;
const NOT_CODE = ["comment", "string", "atom"];

/** The stretches of a text in which the user brings in names of their own. */
const DECLARATIONS: Record<Language, RegExp> = {
  rolls: /\bdef +[^=\n]{1,200}|\b(?:set|let) +[^=\s]+|\bfor +[^\n]{1,40}? in\b|(?<=[{,] ?)\p{L}\w{0,40}(?=:)/gu,
  anydice: /\bfunction:[^{\n]{1,200}|\b[A-Z_]+(?=:)|\bloop +[A-Z_]+/g,
};
/** A name that is being brought in is not to be completed. */
const DECLARING = /\b(def|set|let|fresh|for|loop) +$/;

function choices(text: string, language: Language): Completion[] {
  const { keywords, functions } = WORDS[language];
  const builtIn = new Map(Object.entries({ ...keywords, ...functions }));
  const declared = (text.match(DECLARATIONS[language]) ?? []).flatMap((stretch) => stretch.match(NAME) ?? []);
  const own = [...new Set(declared)].filter((name) => !builtIn.has(name));
  return [...own.map((label) => ({ label, detail: "yours" })), ...[...builtIn].map(([label, detail]) => ({ label, detail }))];
}

function complete(context: CompletionContext, language: Language): CompletionResult | null {
  const { state, pos, explicit } = context;
  const word = context.matchBefore(/[\w\u00c0-\uffff]*/) ?? { from: pos, text: "" };
  const before = state.sliceDoc(state.doc.lineAt(pos).from, word.from);
  const isCode = !NOT_CODE.includes(syntaxTree(state).resolveInner(pos, -1).name);
  if (!explicit && (word.text.length < FEWEST_LETTERS || !isCode || DECLARING.test(before))) return null;
  const options = choices(state.doc.toString(), language).filter(({ label }) => label.startsWith(word.text));
  // After a whole word, Enter must start a new line.
  if (!explicit && options.some(({ label }) => label === word.text)) return null;
  return { from: word.from, options, filter: false };
}

export function completion(language: () => Language): Extension {
  const source = (context: CompletionContext): CompletionResult | null => complete(context, language());
  return [autocompletion({ override: [source], icons: false }), keymap.of([{ key: "Tab", run: acceptCompletion }])];
}
