// The user's sheets, kept in the browser between visits. Each has a key of its own, so that two tabs which save
// different sheets never write over each other.

import { checked, type State, VERSION } from "../state";

const PREFIX = "oddly-sheet-";
/** Where the page kept its one draft before it had sheets. */
const DRAFT_KEY = "oddly-draft";

/** A sheet as it once was. */
export interface Version {
  /** In milliseconds since 1970. */
  edited: number;
  state: State;
}

export interface Sheet extends Version {
  id: string;
  /** The newest first. */
  versions: Version[];
}

/** Sheets that the browser would not keep. They last as long as the tab. */
const refused = new Map<string, Sheet>();

/** Nothing if storage is switched off or full, or holds something that cannot be read. That is left as it is. */
function attempt<T>(action: () => T): T | undefined {
  try {
    return action();
  } catch {
    return undefined;
  }
}

function storedAt(key: string): Omit<Sheet, "id"> | undefined {
  return attempt(() => {
    const stored = JSON.parse(localStorage.getItem(key) ?? "") as Partial<Sheet> & { version: unknown };
    if (stored.version !== VERSION) return undefined;
    const versionOf = ({ edited, state }: Partial<Version>): Version => ({ edited: Number(edited ?? Date.now()), state: checked(state) });
    return { ...versionOf(stored), versions: (stored.versions ?? []).map(versionOf) };
  });
}

export function newId(): string {
  return crypto.getRandomValues(new Uint32Array(2)).join("-");
}

export function readSheet(id: string): Sheet | undefined {
  const sheet = refused.get(id) ?? storedAt(PREFIX + id);
  return sheet && { ...sheet, id };
}

/** The latest edited first. */
export function allSheets(): Sheet[] {
  const keys = attempt(() => Object.keys(localStorage)) ?? [];
  const storedIds = keys.filter((key) => key.startsWith(PREFIX)).map((key) => key.slice(PREFIX.length));
  const sheets = [...new Set([...storedIds, ...refused.keys()])].flatMap((id) => readSheet(id) ?? []);
  return sheets.sort((a, b) => b.edited - a.edited);
}

/** Where there is no room for the earlier versions, the text itself comes first. */
export function writeSheet(sheet: Sheet): void {
  const { id, edited, state } = sheet;
  const isWrittenWith = (versions: Version[]): boolean | undefined =>
    attempt(() => {
      localStorage.setItem(PREFIX + id, JSON.stringify({ version: VERSION, edited, state, versions }));
      return true;
    });
  if (isWrittenWith(sheet.versions) || isWrittenWith([])) refused.delete(id);
  else refused.set(id, sheet);
}

export function removeSheet(id: string): void {
  refused.delete(id);
  attempt(() => localStorage.removeItem(PREFIX + id));
}

export function isSaved(id: string): boolean {
  return !refused.has(id);
}

export function areAllSaved(): boolean {
  return refused.size === 0;
}

/** Makes a sheet of the draft of an earlier release. The draft goes only once the sheet is saved. */
export function adoptDraft(): void {
  const draft = storedAt(DRAFT_KEY);
  if (!draft) return;
  const id = newId();
  writeSheet({ ...draft, id });
  if (isSaved(id)) localStorage.removeItem(DRAFT_KEY);
}
