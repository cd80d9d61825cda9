// The progress bar and the Stop button, which appear when work takes a while.

import type { Progress } from "oddly/workbench";

import { byId } from "../dom";

/** Quicker work than this is not worth a flicker. */
const PATIENCE_MS = 250;

/** The jobs under way that have outlasted that. */
let slowJobs = 0;

export function showProgress({ share, positions }: Progress): void {
  if (share === undefined) byId("progress").removeAttribute("value");
  else byId<HTMLProgressElement>("progress").value = share;
  byId("positions").textContent = positions === undefined ? "" : `${positions.toLocaleString("en")} positions`;
}

/** Waits for a job, and calls `onSlow` if it takes a while. */
export async function watched<T>(job: Promise<T>, onSlow?: () => void): Promise<T> {
  let isSlow = false;
  const timer = setTimeout(() => {
    isSlow = true;
    if (slowJobs++ === 0) showProgress({ share: undefined, positions: undefined });
    byId("working").hidden = false;
    onSlow?.();
  }, PATIENCE_MS);
  try {
    return await job;
  } finally {
    clearTimeout(timer);
    if (isSlow) slowJobs--;
    byId("working").hidden = slowJobs === 0;
  }
}
