// The engine calls in here about once a millisecond, to say how far it has come and to ask whether to go on.

export interface Progress {
  /** From 0 to 1, if the size of the work is known. */
  share: number | undefined;
  /** While a game is explored, how many positions have been found. */
  positions: number | undefined;
}

let watcher: (progress: Progress) => boolean = () => true;

/** Sets the function that hears of progress. If it gives `false`, the work ends with the error `time-limit`. */
export function watch(onProgress: (progress: Progress) => boolean): void {
  watcher = onProgress;
}

export function goOn(share: number | undefined, positions: number | undefined): boolean {
  return watcher({ share, positions });
}
