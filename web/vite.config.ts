import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { defineConfig, type Plugin } from "vite";

/** Writes the service worker, with the list of this build's files at its head. */
function offline(): Plugin {
  return {
    name: "offline",
    enforce: "post",
    generateBundle(_, bundle): void {
      const hash = createHash("sha256");
      for (const file of Object.values(bundle)) hash.update(file.type === "chunk" ? file.code : file.source);
      const files = ["./", "icon.svg", ...Object.keys(bundle).filter((name) => name !== "index.html")];
      const head = `const BUILD = ${JSON.stringify({ version: hash.digest("hex").slice(0, 12), files })};\n`;
      this.emitFile({ type: "asset", fileName: "offline.js", source: head + readFileSync("offline.js", "utf8") });
    },
  };
}

/** Puts each file of `parts` in the place of its comment in the page. */
function parts(): Plugin {
  const handler = (html: string): string => html.replace(/<!-- part: (\w+) -->/g, (_, name: string) => readFileSync(`parts/${name}.html`, "utf8"));
  return { name: "parts", transformIndexHtml: { order: "pre", handler } };
}

export default defineConfig({ base: "./", plugins: [parts(), offline()], build: { chunkSizeWarningLimit: 700 } });
