// Colours for both languages. This only paints words; the engine alone decides what they mean.

import { HighlightStyle, StreamLanguage, type StringStream, syntaxHighlighting } from "@codemirror/language";
import type { Extension } from "@codemirror/state";
import { tags } from "@lezer/highlight";

function paint(stream: StringStream, rules: [RegExp, string | null][]): string | null {
  const rule = rules.find(([pattern]) => stream.match(pattern));
  if (!rule) stream.next();
  return rule?.[1] ?? null;
}

const rolls = StreamLanguage.define({
  token: (stream): string | null =>
    paint(stream, [
      [/^(#.*|\[[^[\]]*\])/, "comment"],
      [/^"[^"]*"?/, "string"],
      [/^\d*[dw](\d+|%|f\b|(?=[({]))([a-z!]+([<>=]*\d+)?)*/i, "atom"],
      [/^\d+(\.\d+)?/, "number"],
      [/^(def|set|fresh|given|for|in|let|if|then|else|and|or|not|vs|adv|dis)\b/i, "keyword"],
      [/^[a-z_]\w*/i, null],
    ]),
});

const anydice = StreamLanguage.define<{ inComment: boolean }>({
  startState: () => ({ inComment: false }),
  token(stream, state): string | null {
    if (state.inComment || stream.eat("\\")) {
      stream.match(/^[^\\]*/);
      state.inComment = !stream.eat("\\");
      return "comment";
    }
    return paint(stream, [
      [/^"[^"]*"?/, "string"],
      [/^\d*d(?![a-z])\d*/, "atom"],
      [/^\d+/, "number"],
      [/^(output|named|set|to|function|result|if|else|loop|over)(?![a-z])/, "keyword"],
      [/^[a-z]+/, null],
    ]);
  },
});

export const LANGUAGES: Record<"rolls" | "anydice", Extension> = { rolls, anydice };

export const colours: Extension = syntaxHighlighting(
  HighlightStyle.define((["comment", "string", "atom", "number", "keyword"] as const).map((name) => ({ tag: tags[name], class: `is-${name}` }))),
);
