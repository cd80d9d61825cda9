// The user's own work, kept in the browser between visits.

import { checked, type State, VERSION } from "./state";

const KEY = "oddly-draft";

/** Nothing if there is no draft, or storage is switched off. One that cannot be read is set aside, not lost. */
export function loadDraft(): State | undefined {
  try {
    const stored = localStorage.getItem(KEY);
    if (stored === null) return undefined;
    try {
      const { version, state } = JSON.parse(stored) as { version: unknown; state: unknown };
      if (version !== VERSION) throw new Error("another version");
      return checked(state);
    } catch {
      localStorage.setItem(`${KEY}-unread`, stored);
    }
  } catch {
    // The page works without a draft.
  }
  return undefined;
}

/** Says whether the browser kept it. */
export function saveDraft(state: State): boolean {
  try {
    localStorage.setItem(KEY, JSON.stringify({ version: VERSION, state }));
    return true;
  } catch {
    return false;
  }
}
