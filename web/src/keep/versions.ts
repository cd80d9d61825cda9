// Decides which earlier texts of a sheet are kept to go back to.

import type { State } from "../state";
import type { Version } from "./store";

const MOST_VERSIONS = 30;
/** So many of the newest are never thinned out. */
const NEWEST = 10;
/** The versions of one sheet may take this many letters of the browser's five million. */
const MOST_LETTERS = 200_000;
/** Taking out this many letters at once is more than mending a slip. */
const A_CUT = 4;
/** This many new letters would be a loss, even if they were taken out one by one. */
const A_PASSAGE = 20;

/** What the user typed. The rest of a state is a few clicks. */
export function workOf({ text, sweep }: State): string {
  return `${text}\n${sweep}`;
}

/** The length of the stretch of `before` that `after` lacks, between the start and the end that they share. */
function lettersLost(before: string, after: string): number {
  const shorter = Math.min(before.length, after.length);
  let start = 0;
  while (start < shorter && before[start] === after[start]) start++;
  let end = 0;
  while (start + end < shorter && before.at(-1 - end) === after.at(-1 - end)) end++;
  return before.length - start - end;
}

/** Of the older versions, the one that was followed soonest by another goes first. The oldest stays. */
function thinned(versions: Version[]): Version[] {
  if (versions.length <= MOST_VERSIONS) return versions;
  const lifetime = (index: number): number => (versions[index - 1]?.edited ?? 0) - (versions[index]?.edited ?? 0);
  const candidates = [...versions.keys()].slice(NEWEST, -1);
  const briefest = candidates.reduce((a, b) => (lifetime(b) < lifetime(a) ? b : a));
  return versions.filter((_, index) => index !== briefest);
}

/** The newest is kept whatever its length. */
function withinRoom(versions: Version[]): Version[] {
  let letters = 0;
  return versions.filter(({ state }, index) => {
    letters += state.text.length;
    return index === 0 || letters <= MOST_LETTERS;
  });
}

export interface Edit {
  before: Version;
  after: State;
  /** It is the first since the sheet was opened, or since a pause. */
  isFreshStart: boolean;
}

/** The text before an edit becomes a version if the edit starts afresh, or begins to destroy what no version has. */
export function versionsAfter(versions: Version[], { before, after, isFreshStart }: Edit): Version[] {
  const work = workOf(before.state);
  const newest = versions[0] ? workOf(versions[0].state) : "";
  if (work.trim() === "" || work === newest) return versions;
  const unkept = lettersLost(work, newest);
  const removed = lettersLost(work, workOf(after));
  const isAtRisk = (removed >= A_CUT && unkept > 0) || (removed > 0 && unkept >= A_PASSAGE);
  return isFreshStart || isAtRisk ? withinRoom(thinned([before, ...versions])) : versions;
}
