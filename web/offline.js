/* global BUILD */
// Keeps one build of the page, so that it opens without a network. Other pages of the host have caches of their own.
const prefix = `oddly ${self.registration.scope} `;
const name = prefix + BUILD.version;

self.addEventListener("install", (event) => {
  const requests = BUILD.files.map((file) => new Request(file, { cache: "no-cache" }));
  event.waitUntil(caches.open(name).then((cache) => cache.addAll(requests)).then(() => self.skipWaiting()));
});

self.addEventListener("activate", (event) => {
  const old = (key) => key.startsWith(prefix) && key !== name;
  const cleared = caches.keys().then((keys) => Promise.all(keys.filter(old).map((key) => caches.delete(key))));
  event.waitUntil(cleared.then(() => self.clients.claim()));
});

// The page itself comes from the network if it can, so that a link from a newer release opens at once.
self.addEventListener("fetch", (event) => {
  const { request } = event;
  const kept = (what) => caches.match(what, { cacheName: name, ignoreVary: true });
  if (request.mode === "navigate") event.respondWith(fetch(request).catch(() => kept("./")));
  else event.respondWith(kept(request).then((response) => response ?? fetch(request)));
});
