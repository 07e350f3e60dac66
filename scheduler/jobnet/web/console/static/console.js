// Keeps the page up to date by fetching it again and changing what differs, so that focus, scroll and typing stay.
// Every page and form also works without this.
"use strict";

const main = document.querySelector("main");
const live = document.querySelector("#live");
const stale = document.querySelector("#stale");
let paused = false;
let shown;
let choices = 0;
let updatedAt = new Date();

function morph(old, fresh) {
  if (old.nodeType !== Node.ELEMENT_NODE) {
    if (old.nodeValue !== fresh.nodeValue) old.nodeValue = fresh.nodeValue;
    return;
  }
  // A form that is being filled in keeps its key and its refusal, and output that is being read its text.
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

const atEnd = (box) => box.scrollHeight - box.scrollTop - box.clientHeight < 30;
const openForm = () => main.querySelector(".action[open]");
// Nothing moves under an open form or a selection.
const busy = () => paused || openForm() || !getSelection().isCollapsed;
const withoutHash = (url) => url.split("#")[0];

async function load(url, seconds = 30) {
  const response = await fetch(url, { headers: { Accept: "text/html" }, signal: AbortSignal.timeout(1000 * seconds) });
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  const { session } = page.body.dataset;
  // Another tab has signed out, or in as someone else. Nothing of that session may get under this page's name.
  if (response.redirected || response.status === 403 || (session && session !== document.body.dataset.session)) {
    location.reload();
    return new Promise(() => {});
  }
  if (!session) throw new Error(`status ${response.status}`);
  return page;
}

function show(page) {
  morph(main, page.querySelector("main"));
  document.title = page.title;
  updatedAt = new Date();
  settle();
}

function settle() {
  for (const box of main.querySelectorAll("[data-follow]:not([data-touched])")) box.scrollTop = box.scrollHeight;
  for (const part of main.querySelectorAll("[data-load]:not([data-touched])")) {
    part.dataset.touched = "true";
    part.lastElementChild.append(" Working it out…");
    fill(part);
  }
}

// A part that is slow to make is loaded apart from its page: once, or at its own pace.
async function fill(part, again = false) {
  try {
    if (!again || !(document.hidden || busy())) {
      const page = await load(part.dataset.load, 180);
      part.replaceChildren(...page.querySelector("#loaded").childNodes);
    }
  } catch {
    part.lastElementChild.textContent = "! The server did not answer, so this is not up to date.";
  }
  if (part.dataset.every && part.isConnected) setTimeout(fill, 1000 * part.dataset.every, part, true);
}

async function refresh() {
  const [began, address] = [performance.now(), shown];
  try {
    if (!document.hidden && !busy()) {
      const page = await load(main.dataset.source ?? address);
      if (!busy() && address === shown) show(page);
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

// Another job, attempt or date of the same page, with the page left where it is.
async function stay(url) {
  const choice = ++choices;
  try {
    const page = await load(url);
    if (choice !== choices) return;
    history.pushState(null, "", url);
    shown = withoutHash(url);
    show(page);
    document.getElementById(url.split("#")[1])?.firstElementChild?.scrollIntoView({ block: "nearest" });
  } catch {
    location.assign(url);
  }
}

function showLiveness() {
  if (!live) return;
  live.textContent = busy() ? "Not updating" : "Updating";
  live.title = paused ? "Update this page again" : "Stop updating this page";
  live.classList.toggle("stopped", Boolean(busy()));
  live.hidden = !main.dataset.every;
}

const bodyOf = (form, fields = {}) => new URLSearchParams({ ...Object.fromEntries(new FormData(form)), ...fields });
// By form, the preview that is on its way, and the answer to the one that is on show.
const previews = new WeakMap();

async function send(form, fields = {}) {
  const buttons = form.querySelectorAll("button");
  const refusal = form.querySelector(".refusal");
  const body = bodyOf(form, { confirmed: previews.get(form)?.confirmed ?? "", ...fields });
  // A preview that came after the press would let a second one through unread.
  if (!previews.get(form)?.confirmed) forgetPreview(form);
  form.dataset.touched = "true";
  for (const button of buttons) button.disabled = true;
  try {
    // By attribute, since a field may be called "action".
    const response = await fetch(form.getAttribute("action"), { method: "POST", body });
    if (response.ok) {
      const hash = body.get("back")?.split("#")[1];
      return location.assign(response.url + (hash ? `#${hash}` : ""));
    }
    const answer = await response.json();
    forgetQuestion(form);
    refusal.textContent = answer.detail;
    if (answer.fields) ask(form, answer);
    // The server would give a refused key the same answer again. After a failure the key must stay.
    else if (response.status === 409 && form.elements.key) form.elements.key.value += "+";
  } catch {
    refusal.textContent = "The server does not answer, so this may not have been done. Trying again is safe.";
  }
  for (const button of buttons) button.disabled = false;
}

// The answer has a button of its own, after the form's, so that no second Enter or click gives it.
function ask(form, { fields, link, button }) {
  const anchor = Object.assign(document.createElement("a"), { href: link, textContent: "Open that run" });
  if (link) form.querySelector(".refusal").append(" ", anchor);
  const answer = Object.assign(document.createElement("button"), { type: "button", textContent: button });
  answer.className = "button danger answer";
  answer.addEventListener("click", () => send(form, fields));
  form.append(answer);
}

function forgetQuestion(form) {
  forgetPreview(form);
  form.querySelector(".answer")?.remove();
  form.querySelector(".refusal").textContent = "";
}

function forgetPreview(form) {
  previews.delete(form);
  form.querySelector(".preview")?.replaceChildren();
}

// Shows what the form would come to as it stands. Only then does its own button go on without a question.
async function preview(form, pause = 0) {
  if (!form.dataset.preview || [...form.elements].some((field) => !field.validity.valid)) return;
  const [mine, place] = [{}, form.querySelector(".preview")];
  previews.set(form, mine);
  await new Promise((go) => setTimeout(go, pause));
  if (previews.get(form) !== mine) return;
  place.textContent = "Working out what this would do…";
  const answer = await fetch(form.dataset.preview, { method: "POST", body: bodyOf(form) })
    .then((response) => response.json())
    .catch(() => ({}));
  if (previews.get(form) !== mine) return;
  place.textContent = answer.detail ?? "";
  mine.confirmed = answer.confirmed;
}

document.addEventListener("submit", (event) => {
  if (!event.target.hasAttribute("data-command")) return;
  event.preventDefault();
  send(event.target);
});
document.addEventListener("input", ({ target }) => {
  const { form } = target;
  if (target.name.startsWith("ticked.")) {
    const count = [...form.elements].filter((field) => field.checked).length;
    const button = form.querySelector("button");
    button.textContent = button.textContent.replace(/[\d,]+ runs?/, `${count} run${count === 1 ? "" : "s"}`);
  }
  if (form && !form.closest(".action")) form.dataset.touched = "true";
  if (!form?.hasAttribute("data-command") || target.name === "comment") return;
  forgetQuestion(form);
  preview(form, 400);
});
// On the press, since a click also ends a drag that began inside the form.
document.addEventListener("pointerdown", (event) => {
  const open = openForm();
  if (open && !open.contains(event.target)) open.open = false;
});
document.addEventListener("click", (event) => {
  const link = event.target.closest("a[data-stay]");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  stay(new URL(link.getAttribute("href"), location).href);
});
addEventListener("popstate", () => withoutHash(location.href) !== shown && location.reload());
document.addEventListener("keydown", (event) => {
  const open = openForm();
  if (event.key !== "Escape" || !open) return;
  open.open = false;
  open.querySelector("summary").focus();
});
// Output that has been scrolled back stays as it is, since its start is cut off as it grows.
document.addEventListener(
  "scroll",
  ({ target }) => {
    if (!target.dataset || !("follow" in target.dataset)) return;
    if (atEnd(target)) delete target.dataset.touched;
    else target.dataset.touched = "true";
  },
  true,
);
document.addEventListener(
  "toggle",
  ({ target }) => {
    const form = target.querySelector("form");
    if (!form) return;
    if (target.open) {
      form.querySelector("select, input:not([type=hidden], [type=checkbox])").focus();
      preview(form);
    } else {
      // The next update may make it the form of another run.
      form.reset();
      forgetQuestion(form);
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
shown = withoutHash(address.href);
const chosen = main.querySelector(".graph [aria-current]");
if (chosen) {
  const frame = chosen.closest(".graph");
  const [inner, outer] = [chosen.getBoundingClientRect(), frame.getBoundingClientRect()];
  frame.scrollBy(inner.left - outer.left - outer.width / 2, inner.top - outer.top - outer.height / 2);
}
settle();
showLiveness();
if (main.dataset.every) setTimeout(refresh, "partial" in main.dataset ? 0 : 1000 * main.dataset.every);
