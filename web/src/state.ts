// What a link or a saved sheet holds. Both are promised to open in every later release:
// a new field needs a default, and any other change a new version with a migration from this one.

export const VERSION = 1;

const CHOICES = {
  language: ["auto", "rolls", "anydice"],
  dialect: ["default", "roll20", "foundry", "avrae"],
  view: ["normal", "at-least", "at-most"],
  arrangement: ["side-by-side", "transposed", "summary"],
  /** The chance that is asked of `total`. */
  asked: ["at-least", "at-most", "normal"],
} as const;

export type State = { text: string; sweep: string; fractions: boolean; choices: boolean; position: string; simulate: boolean; all: boolean; total: string } & {
  -readonly [Field in keyof typeof CHOICES]: (typeof CHOICES)[Field][number];
};

export const BLANK: State = {
  text: "",
  sweep: "",
  fractions: false,
  choices: false,
  position: "",
  simulate: false,
  all: false,
  total: "",
  asked: "at-least",
  language: "auto",
  dialect: "default",
  view: "normal",
  arrangement: "side-by-side",
};

/** Checks a state that came from outside. Fields that it lacks take their defaults. */
export function checked(stored: unknown): State {
  if (typeof stored !== "object" || stored === null || !("text" in stored)) throw new Error("it holds no roll");
  const state: Record<string, unknown> = { ...BLANK };
  for (const [field, value] of Object.entries(stored).filter(([field]) => Object.hasOwn(BLANK, field))) {
    const choices = (CHOICES as Record<string, readonly unknown[]>)[field];
    if (typeof value !== typeof state[field] || (choices && !choices.includes(value))) {
      throw new Error(`its ${field} is not one that this page knows`);
    }
    state[field] = value;
  }
  // The editor has one kind of line end, and the engine's places must be the editor's.
  return { ...(state as State), text: String(state.text).replace(/\r\n?/g, "\n") };
}

/** The part of a state that decides the odds, as the engine takes it. The rest only decides how they are shown. */
export function problemOf({ text, language, dialect, sweep, fractions, choices, position, simulate }: State): string {
  const typed = { text: text.toWellFormed(), sweep: sweep.toWellFormed(), position: position.toWellFormed() };
  return JSON.stringify({ ...typed, language, dialect, fractions, choices, simulate });
}
