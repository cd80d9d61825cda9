// A static host of the tests' own, which can publish a second build, hang or fail.

import { createHash } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { extname, relative } from "node:path";

const TYPES = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml" };
const digest = (bytes) => `sha256-${createHash("sha256").update(bytes).digest("base64")}`;

function built() {
  const files = readdirSync("dist", { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const paths = files.map((file) => `${file.parentPath}/${file.name}`);
  return new Map(paths.map((path) => [relative("dist", path), readFileSync(path)]));
}

/** The build with "Second build" in its page and, unless `isPageAlone`, other names for its script and its engine. */
export function secondBuild({ isPageAlone = false } = {}) {
  const first = built();
  const [, version] = /"version":"(\w+)"/.exec(first.get("offline.js"));
  const renamed = (text) => (isPageAlone ? text : text.replace(/(oddly_wasm_bg|index)(-[\w-]{8}\.(wasm|js))/g, "$1-second$2"));
  const rebuilt = (text) => renamed(text).replace(version, [...version].reverse().join(""));
  const second = new Map([...first].map(([name, bytes]) => [renamed(name), name.endsWith(".wasm") ? bytes : rebuilt(String(bytes))]));
  second.set("index.html", second.get("index.html").replace("<footer>", "<footer>Second build"));
  let worker = second.get("offline.js");
  for (const [name, bytes] of first) worker = worker.replace(digest(bytes), digest(second.get(renamed(name))));
  return second.set("offline.js", worker);
}

/** The build under the worker of an earlier release, which kept a redirected or a short page for good. */
export function earlierBuild() {
  const files = built();
  const { digests } = JSON.parse(/^const BUILD = (.*);/.exec(files.get("offline.js"))[1]);
  const build = { version: "earlier", digests, named: [] };
  return files.set("offline.js", `const BUILD = ${JSON.stringify(build)};\n${readFileSync("tests/earlier-worker.js")}`);
}

/** `trouble` may be set to "hang", or to a status. `detours` gives a path a status, or another path to redirect to. */
export async function host(detours = {}) {
  const site = { files: built(), trouble: undefined };
  const server = createServer((request, response) => {
    if (site.trouble === "hang") return;
    const detour = detours[request.url];
    if (typeof detour === "string") return response.writeHead(302, { location: detour }).end();
    const name = request.url.slice(1) || "index.html";
    const status = site.trouble ?? detour ?? (site.files.has(name) ? 200 : 404);
    response.writeHead(status, { "content-type": TYPES[extname(name)] ?? "application/wasm", "cache-control": "no-store" });
    response.end(status === 200 ? site.files.get(name) : "");
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  const close = () => server.close().closeAllConnections();
  return Object.assign(site, { url: `http://127.0.0.1:${server.address().port}/`, close });
}
