// A link's fragment is `#v1=` and the state as JSON, in zlib's format and then base64url;
// or, made by hand, `#q=` and the text, with any other field of the state after an `&`.

import { checked, type State, VERSION } from "./state";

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

export async function fromFragment(fragment: string): Promise<State> {
  if (fragment.startsWith("#q=")) {
    // A plus sign in a roll is a plus sign, not a space.
    const { q, fractions, ...rest } = Object.fromEntries(new URLSearchParams(fragment.slice(1).replaceAll("+", "%2B")));
    return checked({ ...rest, text: q, fractions: fractions === "true" });
  }
  const [, version, packed = ""] = /^#v(\d+)=(.*)$/s.exec(fragment) ?? [];
  if (Number(version) > VERSION) throw new Error("it was made by a newer oddly; reload while online");
  const damaged = new Error("it is damaged, or was cut short when it was copied");
  if (Number(version) !== VERSION) throw damaged;
  return checked(await unpack(packed).catch(() => Promise.reject(damaged)));
}
