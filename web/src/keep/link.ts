// A link's fragment is `#v1=` and the state as JSON, in zlib's format and then base64url;
// or, made by hand, `#q=` and the text, with any other field of the state after an `&`.

import { BLANK, checked, type State, VERSION } from "../state";

/** Four times the longest text that the engine takes. */
const MOST_BYTES = 4 << 20;

export async function toFragment(state: State): Promise<string> {
  const packed = new Blob([JSON.stringify(state)]).stream().pipeThrough(new CompressionStream("deflate"));
  const bytes = new Uint8Array(await new Response(packed).arrayBuffer());
  const base64 = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  return `#v${VERSION}=${base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "")}`;
}

async function unpack(base64url: string): Promise<unknown> {
  const binary = atob(base64url.replaceAll("-", "+").replaceAll("_", "/"));
  let size = 0;
  const bounded = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, out): void {
      size += chunk.length;
      if (size > MOST_BYTES) throw new Error("too large");
      out.enqueue(chunk);
    },
  });
  const packed = new Blob([Uint8Array.from(binary, (letter) => letter.charCodeAt(0))]).stream();
  return new Response(packed.pipeThrough(new DecompressionStream("deflate")).pipeThrough(bounded)).json();
}

const OPENERS: Record<string, string> = { ")": "(", "]": "[" };

/** Chat programs take the punctuation after a link for part of it. No roll ends so, or in a bracket that it did not open. */
function withoutPunctuation(text: string): string {
  const spare = (closer: string): number => text.split(closer).length - text.split(OPENERS[closer] ?? "").length;
  const strays: Record<string, number> = { ")": spare(")"), "]": spare("]") };
  let end = text.length;
  for (; end > 0; end--) {
    const last = text.charAt(end - 1);
    const left = strays[last] ?? 0;
    if (left > 0) strays[last] = left - 1;
    else if (!".,:?>".includes(last)) break;
  }
  return text.slice(0, end);
}

function handMade(query: string): State {
  // A plus sign in a roll is a plus sign, not a space.
  const fields = [...new URLSearchParams(query.replaceAll("+", "%2B"))];
  const last = fields.at(-1);
  if (last) last[1] = withoutPunctuation(last[1]);
  const typed = fields.map(([name, value]) => [name, typeof BLANK[name as keyof State] === "boolean" ? value === "true" : value]);
  const { q, ...rest } = Object.fromEntries(typed) as Record<string, unknown>;
  return checked({ ...rest, text: q });
}

export async function fromFragment(address: string): Promise<State> {
  // Some chat programs escape the `=` after a field's name.
  const fragment = address.replace(/([#&]\w+)%3D/gi, "$1=");
  if (fragment.startsWith("#q=")) return handMade(fragment.slice(1));
  // Whatever follows the letters of base64url is the punctuation of a sentence.
  const [, version, packed = ""] = /^#v(\d+)=([\w-]*)/.exec(fragment) ?? [];
  if (Number(version) > VERSION) throw new Error("it was made by a newer oddly; wait a moment while online, and open it again");
  const damaged = new Error("it is damaged, or was cut short when it was copied");
  if (Number(version) !== VERSION) throw damaged;
  return checked(await unpack(packed).catch(() => Promise.reject(damaged)));
}
