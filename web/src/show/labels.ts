// Long labels, cut to fit so that they can still be told apart.

/** A word, or what stands between two. */
const PIECE = /[\p{L}\p{N}]+|[^\p{L}\p{N}]+/gu;

/** Cuts a label in the middle, since a sweep's value stands at its end. */
export function short(text: string, most: number): string {
  const letters = [...text];
  const end = Math.floor(0.4 * most);
  return letters.length > most ? [...letters.slice(0, most - end - 1), "…", ...letters.slice(-end)].join("") : text;
}

function sharedAtStart(one: string[], other: string[]): number {
  const firstDifference = one.findIndex((piece, index) => piece !== other[index]);
  return firstDifference < 0 ? one.length : firstDifference;
}

/** Drops pieces that the label shares with its nearest neighbour: from its end, and then from its start. */
function cutWhereAlike(label: string[], others: string[][], most: number): string {
  const shared = others.map((other) => sharedAtStart(label, other));
  const start = Math.min(Math.max(0, ...shared), label.length - 1);
  const nearest = others[shared.indexOf(start)] ?? [];
  const end = Math.max(start + 1, label.length - sharedAtStart(label.toReversed(), nearest.toReversed()));
  const [head, telling, tail] = [label.slice(0, start), label.slice(start, end), label.slice(end)];
  const text = (headPieces: number, tailPieces: number): string => {
    const cut = (pieces: string[], kept: number): string => pieces.slice(0, kept).join("") + (kept < pieces.length ? "…" : "");
    return cut(head, headPieces) + telling.join("") + cut(tail, tailPieces);
  };
  let [headPieces, tailPieces] = [Math.min(head.length, most), Math.min(tail.length, most)];
  while (tailPieces > 0 && text(headPieces, tailPieces).length > most) tailPieces--;
  while (headPieces > 0 && text(headPieces, tailPieces).length > most) headPieces--;
  return short(text(headPieces, tailPieces), most);
}

/** Cuts several labels where they agree, and not where they differ. */
export function allShort(labels: string[], most: number): string[] {
  const pieces = labels.map((label) => label.match(PIECE) ?? []);
  const othersOf = (label: string): string[][] => pieces.filter((_, index) => labels[index] !== label);
  return labels.map((label, index) => (label.length > most && labels.length > 1 ? cutWhereAlike(pieces[index] ?? [], othersOf(label), most) : short(label, most)));
}
