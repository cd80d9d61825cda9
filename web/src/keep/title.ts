import { short } from "../show/labels";

const LONGEST = 80;

/** What a sheet is called: its first line, without the marks of a comment in either language. */
export function titleOf(text: string): string {
  const firstLine = /[^\s#\\].*/.exec(text)?.[0] ?? "Untitled";
  return short(firstLine.replace(/\\.*/, "").trim(), LONGEST);
}
