// Keeps the page up to date by fetching it again and changing what differs, so that focus, scroll and typing stay.
// Every page and form also works without this.
"use strict";

const main = document.querySelector("main");
const live = document.querySelector("#live");
const stale = document.querySelector("#stale");
let paused = false;
let updatedAt = new Date();

function morph(old, fresh) {
  if (old.nodeType !== Node.ELEMENT_NODE) {
    if (old.nodeValue !== fresh.nodeValue) old.nodeValue = fresh.nodeValue;
    return;
  }
  // A form that is being filled in keeps its key and its refusal.
  if (old.dataset.touched || old.isEqualNode(fresh)) return;
  for (const { name } of [...old.attributes]) if (!fresh.hasAttribute(name)) old.removeAttribute(name);
  for (const { name, value } of fresh.attributes) if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  const idOf = (node) => node.getAttribute?.("id");
  const wanted = new Set([...fresh.children].map(idOf));
  for (const child of [...old.children]) if (idOf(child) && !wanted.has(idOf(child))) child.remove();
  const kept = new Map([...old.children].filter(idOf).map((child) => [idOf(child), child]));
  let here = old.firstChild;
  for (const child of [...fresh.childNodes]) {
    const match = idOf(child) ? kept.get(idOf(child)) : here && !idOf(here) && here.nodeName === child.nodeName && here;
    if (!match) {
      old.insertBefore(child, here);
      continue;
    }
    // What stands before a match makes way, since moving the match would lose its focus.
    while (here && here !== match) {
      const passed = here;
      here = here.nextSibling;
      passed.remove();
    }
    if (here) here = here.nextSibling;
    else old.append(match);
    morph(match, child);
  }
  while (here) {
    const extra = here;
    here = here.nextSibling;
    extra.remove();
  }
}

const outputs = () => [...main.querySelectorAll("[data-follow]")];
const atEnd = (box) => box.scrollHeight - box.scrollTop - box.clientHeight < 30;
// Nothing moves under an open form or a selection.
const busy = () => paused || main.querySelector(".action[open]") || !getSelection().isCollapsed;

async function refresh() {
  const began = performance.now();
  try {
    if (!busy() && !document.hidden) {
      const options = { headers: { Accept: "text/html" }, signal: AbortSignal.timeout(30000) };
      const response = await fetch(main.dataset.source ?? location.href, options);
      if (response.redirected) return location.reload();
      if (!response.ok) throw new Error(`status ${response.status}`);
      const page = new DOMParser().parseFromString(await response.text(), "text/html");
      if (!busy()) {
        const scrolledBack = outputs().filter((box) => !atEnd(box));
        morph(main, page.querySelector("main"));
        for (const box of outputs()) if (!scrolledBack.includes(box)) box.scrollTop = box.scrollHeight;
        document.title = page.title;
        updatedAt = new Date();
      }
      stale.hidden = true;
    }
  } catch {
    const time = updatedAt.toLocaleTimeString([], { timeZoneName: "short" });
    stale.textContent = `! The server does not answer. This page is as of ${time}.`;
    stale.hidden = false;
  }
  // A page that is slow to make is asked for less often.
  setTimeout(refresh, Math.max(1000 * main.dataset.every, 4 * (performance.now() - began)));
}

function showLiveness() {
  if (!live) return;
  live.textContent = busy() ? "Paused" : "Live";
  live.title = paused ? "Resume updates" : "Pause updates";
  live.classList.toggle("stopped", Boolean(busy()));
  live.hidden = false;
}

async function send(form) {
  const button = form.querySelector("button");
  const refusal = form.querySelector(".refusal");
  form.dataset.touched = "true";
  button.disabled = true;
  try {
    const body = new URLSearchParams(new FormData(form));
    // By attribute, since a field may be called "action".
    const response = await fetch(form.getAttribute("action"), { method: "POST", body });
    if (response.ok) return location.assign(response.url);
    refusal.textContent = (await response.json()).detail;
  } catch {
    refusal.textContent = "The server does not answer, so this may not have been done. Trying again is safe.";
  }
  button.disabled = false;
}

document.addEventListener("submit", (event) => {
  if (!event.target.hasAttribute("data-command")) return;
  event.preventDefault();
  send(event.target);
});
document.addEventListener("input", (event) => {
  const form = event.target.closest("form");
  if (form && !form.closest(".action")) form.dataset.touched = "true";
});
document.addEventListener("click", (event) => {
  const open = main.querySelector(".action[open]");
  if (open && !open.contains(event.target)) open.open = false;
});
document.addEventListener("keydown", (event) => {
  const open = main.querySelector(".action[open]");
  if (event.key !== "Escape" || !open) return;
  open.open = false;
  open.querySelector("summary").focus();
});
document.addEventListener(
  "toggle",
  ({ target }) => {
    const form = target.querySelector("form");
    if (target.open) form.querySelector("select, input:not([type=hidden])").focus();
    else {
      // The next update may make it the form of another run.
      form.reset();
      form.querySelector(".refusal").textContent = "";
      delete form.dataset.touched;
    }
    showLiveness();
  },
  true,
);
document.addEventListener("selectionchange", showLiveness);
live?.addEventListener("click", () => {
  paused = !paused;
  showLiveness();
});

const address = new URL(location);
if (address.searchParams.has("done")) {
  address.searchParams.delete("done");
  history.replaceState(null, "", address);
  setTimeout(() => document.querySelector("#done")?.remove(), 6000);
}
for (const box of outputs()) box.scrollTop = box.scrollHeight;
const chosen = main.querySelector(".graph [aria-current]");
if (chosen) {
  const frame = chosen.closest(".graph");
  const [inner, outer] = [chosen.getBoundingClientRect(), frame.getBoundingClientRect()];
  frame.scrollBy(inner.left - outer.left - outer.width / 2, inner.top - outer.top - outer.height / 2);
}
showLiveness();
if (main.dataset.every) setTimeout(refresh, main.dataset.source ? 0 : 1000 * main.dataset.every);
