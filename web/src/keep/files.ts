// Files on the user's device: sheets to open, and anything to download.

import { make } from "../dom";
import { titleOf } from "./title";

/** The longest text that the engine takes. */
const MOST_BYTES = 1 << 20;
/** A download's address is kept for this long. */
const DOWNLOAD_MS = 60_000;

/** A file's name for a sheet, without an ending: `# Ability scores` gives `ability-scores`. */
export function fileStem(text: string): string {
  const words = titleOf(text).toLowerCase().match(/[\p{L}\p{M}\p{N}]+/gu);
  return words?.join("-") ?? "odds";
}

export function download(name: string, file: Blob): void {
  const href = URL.createObjectURL(file);
  make("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), DOWNLOAD_MS);
}

/** Unlike `File.text`, a `FileReader` heeds the mark at the start of a UTF-16 file. */
export async function textOf(file: File): Promise<string> {
  if (file.size > MOST_BYTES) throw new Error("it is larger than 1 MiB");
  const text = await new Promise<string>((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = (): void => resolve(String(reader.result));
    reader.onerror = (): void => reject(new Error("it could not be read"));
    reader.readAsText(file);
  });
  if (text.includes("\ufffd") || text.includes("\0")) throw new Error("it is not UTF-8 text; save it as that, and open it again");
  return text;
}
