// Keeps a page's [data-live] regions up to date, and sends [data-in-place] forms without leaving it.
"use strict";

const POLL_MS = 2000;
const parse = (html) => new DOMParser().parseFromString(html, "text/html");
const served = new Map([...document.querySelectorAll("[data-live]")].map((region) => [region.id, region.outerHTML]));
let timer;
// After the visitor's own entry, this many drawings skip the usual rest: one that may be under way, and the next.
let eager = 0;

async function replace(region) {
  if (served.get(region.id) === region.outerHTML) return;
  served.set(region.id, region.outerHTML);
  const fresh = document.importNode(region, true);
  await Promise.allSettled([...fresh.querySelectorAll("img")].map((image) => image.decode()));
  const old = document.getElementById(region.id);
  for (const fold of old.querySelectorAll("details[open]")) fresh.querySelector(`#${fold.id}`)?.setAttribute("open", "");
  const focused = [...old.querySelectorAll("a, summary")].indexOf(document.activeElement);
  old.replaceWith(fresh);
  fresh.querySelectorAll("a, summary")[focused]?.focus({ preventScroll: true });
}

async function refresh() {
  const offline = document.getElementById("offline");
  try {
    if (document.hidden) return;
    const shown = document.getElementById("findings")?.dataset.edition ?? "";
    const response = await fetch(location.href, { headers: { "Fewruns-Shown": shown, "Fewruns-Eager": eager > 0 } });
    if (response.redirected || response.status === 404) return location.reload();
    offline.hidden = response.ok;
    if (!response.ok) return;
    const page = parse(await response.text());
    if (eager && page.getElementById("findings")) eager -= 1;
    if (!page.querySelector("[data-behind]")) eager = 0;
    await Promise.all([...page.querySelectorAll("[data-live]")].map(replace));
  } catch {
    offline.hidden = false;
  } finally {
    refreshIn(POLL_MS);
  }
}

function refreshIn(delay) {
  clearTimeout(timer);
  timer = setTimeout(refresh, delay);
}

function note(tone, text) {
  return Object.assign(document.createElement("p"), { className: `note ${tone}`, textContent: text });
}

async function outcomeOf(response) {
  const name = response.headers.get("Content-Disposition")?.match(/filename="(.+)"/)[1];
  if (name) {
    Object.assign(document.createElement("a"), { href: URL.createObjectURL(await response.blob()), download: name }).click();
    return note("good", `Saved as ${name}.`);
  }
  const text = await response.text();
  return parse(text).querySelector(".note") ?? note("bad", JSON.parse(text).detail);
}

async function send(event) {
  event.preventDefault();
  const form = event.target;
  const [button, outcome] = [form.querySelector("button"), form.querySelector(".outcome")];
  button.disabled = true;
  outcome.replaceChildren();
  try {
    const response = await fetch(form.action, { method: "POST", body: new FormData(form) });
    outcome.replaceChildren(await outcomeOf(response));
    if (response.ok) {
      form.reset();
      eager = 2;
      refreshIn(0);
    }
  } catch {
    outcome.replaceChildren(note("bad", "The server did not answer, or the file has changed. Try again."));
  }
  button.disabled = false;
}

for (const form of document.querySelectorAll("[data-in-place]")) form.addEventListener("submit", send);
if (served.size) {
  refreshIn(POLL_MS / 2);
  document.addEventListener("visibilitychange", () => refreshIn(0));
}
