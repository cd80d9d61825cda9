// The worker of the releases before it learnt of redirects and short pages. Browsers may still hold it.
/* global BUILD */
// Serves one whole build of the page from the device, so that it opens at once whatever the host does. A new build takes
// its place only when every file of it has arrived. Other pages of the host have caches of their own.
const prefix = `oddly ${self.registration.scope} `;
const name = prefix + BUILD.version;
const PAGE = "./";

async function fetched(file, integrity) {
  const response = await fetch(file, { cache: "no-cache", integrity });
  if (!response.ok) throw new Error(`${file} has not arrived`);
  return response;
}

// Some hosts add to a page as they send it, so the page is known by the files that it names, and not by its digest.
async function install() {
  const page = await fetched(PAGE);
  const html = await page.clone().text();
  if (!BUILD.named.every((file) => html.includes(file))) throw new Error("the page is of another build");
  const files = await Promise.all(Object.entries(BUILD.digests).map(async ([file, digest]) => [file, await fetched(file, digest)]));
  const cache = await caches.open(name);
  await Promise.all([[PAGE, page], ...files].map(([file, response]) => cache.put(file, response)));
  await self.skipWaiting();
}

// The build before this one stays, since a tab that has just opened it may still ask for its engine.
async function activate() {
  const others = (await caches.keys()).filter((key) => key.startsWith(prefix) && key !== name);
  await Promise.all(others.slice(0, -1).map((key) => caches.delete(key)));
  await self.clients.claim();
}

function isForPage({ url }) {
  const { pathname } = new URL(url);
  return [PAGE, "index.html"].some((file) => new URL(file, self.registration.scope).pathname === pathname);
}

async function respond(request) {
  const own = await caches.match(isForPage(request) ? PAGE : request, { cacheName: name, ignoreVary: true });
  return own ?? (await caches.match(request, { ignoreVary: true })) ?? fetch(request);
}

self.addEventListener("install", (event) => event.waitUntil(install()));
self.addEventListener("activate", (event) => event.waitUntil(activate()));
self.addEventListener("fetch", (event) => {
  const { request } = event;
  const isOurs = isForPage(request) || ["assets/", "icon.svg"].some((start) => request.url.startsWith(self.registration.scope + start));
  if (isOurs) event.respondWith(respond(request));
});
