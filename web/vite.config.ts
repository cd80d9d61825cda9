import { createHash } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { defineConfig, type Plugin } from "vite";

function digest(bytes: Buffer | string): string {
  return `sha256-${createHash("sha256").update(bytes).digest("base64")}`;
}

/** Writes the service worker, with what it must know of this build's files at its head. */
function offline(): Plugin {
  return {
    name: "offline",
    writeBundle({ dir }, bundle): void {
      const html = readFileSync(`${dir}/index.html`, "utf8");
      const files = ["icon.svg", ...Object.keys(bundle).filter((name) => name !== "index.html")];
      const digests = Object.fromEntries(files.map((file) => [file, digest(readFileSync(`${dir}/${file}`))]));
      const build = { version: digest(html + JSON.stringify(digests)), digests, named: files.filter((file) => html.includes(file)) };
      writeFileSync(`${dir}/offline.js`, `const BUILD = ${JSON.stringify(build)};\n${readFileSync("offline.js", "utf8")}`);
    },
  };
}

/** Puts each file of `parts` in the place of its comment in the page. */
function parts(): Plugin {
  const handler = (html: string): string => html.replace(/<!-- part: (\w+) -->/g, (_, name: string) => readFileSync(`parts/${name}.html`, "utf8"));
  return { name: "parts", transformIndexHtml: { order: "pre", handler } };
}

export default defineConfig({ base: "./", plugins: [parts(), offline()], build: { chunkSizeWarningLimit: 700 } });
