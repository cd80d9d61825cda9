// Finds each `set` in a sheet, and says which control suits it.

/** A name in quotes, or a comment. */
const QUOTED_OR_COMMENT = /"[^"\n]*"|#.*/g;
const START = /(?<=^|;)[ \t]{0,40}set +(\p{L}[\p{L}\p{N}_]{0,60}) *= */gimu;
const NUMBER = /^([-+]?\d{1,15}(?:\.\d{1,6})?)(%?)$/;
const NAME = /^"[^"]*"$/;
/** The names in quotes that are not given as results. */
const TESTED_NAME = /(?<!\b(?:then|else) )"[^"\n]*"(?=\s*(?:[:,)}\]=]|!=|then|and|or|$))/gm;
const LABEL = /^("[^"]*"|[\p{L}\p{N}_ ]+):/u;
const MOST_CONTROLS = 12;

export interface Setting {
  name: string;
  /** Where its first value starts in the text. */
  from: number;
  values: string[];
}

export type Control = Setting & (
  | { kind: "number"; number: string; unit: string }
  /** Another name or truth takes the place of its one value. */
  | { kind: "replace"; options: string[] }
  /** One of its several named values is shown alone. */
  | { kind: "pick"; options: string[] }
);

/** The values from here to the end of the statement. A comma at the end of a line carries it on. */
function valuesFrom(code: string, from: number): string[] {
  const values: string[] = [];
  let value = "";
  let depth = 0;
  for (const [piece] of code.slice(from).matchAll(/"[^"\n]*"|[^]/g)) {
    if (depth === 0 && (piece === ";" || (piece === "\n" && value.trim() !== ""))) break;
    depth += Number("([{".includes(piece)) - Number(")]}".includes(piece));
    if (depth === 0 && piece === ",") values.push(value);
    value = depth === 0 && piece === "," ? "" : value + piece;
  }
  return [...values, value].map((each) => each.trim().replace(/\s*\n\s*/g, " "));
}

/** What a value is known by: `Axe` for `Axe: d12`. */
export function labelOf(value: string): string {
  return (LABEL.exec(value)?.[1] ?? value).replaceAll('"', "");
}

function controlFor(setting: Setting, code: string): Control[] {
  const { values } = setting;
  const [first = ""] = values;
  if (values.length > 1) {
    const areNamed = values.every((value) => (NAME.test(value) || LABEL.test(value)) && !value.includes(";"));
    return areNamed ? [{ ...setting, kind: "pick", options: values }] : [];
  }
  const [, number, unit = ""] = NUMBER.exec(first) ?? [];
  if (number) return [{ ...setting, kind: "number", number, unit }];
  if (first === "true" || first === "false") return [{ ...setting, kind: "replace", options: ["true", "false"] }];
  const options = NAME.test(first) ? [...new Set([first, ...(code.match(TESTED_NAME) ?? [])])].sort() : [];
  return options.length > 1 ? [{ ...setting, kind: "replace", options }] : [];
}

export function controlsOf(text: string): Control[] {
  const code = text.replace(QUOTED_OR_COMMENT, (found) => (found.startsWith("#") ? " ".repeat(found.length) : found));
  const settings = [...code.matchAll(START)].slice(0, 2 * MOST_CONTROLS).map(({ 0: start, 1: name = "", index }) => {
    const from = index + start.length;
    return { name, from, values: valuesFrom(code, from) };
  });
  return settings.flatMap((setting) => controlFor(setting, code)).slice(0, MOST_CONTROLS);
}
