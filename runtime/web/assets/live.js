"use strict";

// Times come as RFC 3339, and are shown in the reader's own zone.
const dayAndTime = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "medium" });
const timeOnly = new Intl.DateTimeFormat(undefined, { timeStyle: "medium" });

function localise(root) {
  const today = new Date().toDateString();
  for (const element of root.querySelectorAll("time")) {
    const at = new Date(element.dateTime);
    element.textContent = (at.toDateString() === today ? timeOnly : dayAndTime).format(at);
  }
}

// Each part marked data-live is swapped when the server renders it differently.
// Forms stand outside those parts, so typing is never lost.
const rendered = new Map();

function swap(part, fresh) {
  if (rendered.get(part.id) === fresh.innerHTML) return;
  rendered.set(part.id, fresh.innerHTML);
  const focused = part.contains(document.activeElement) && document.activeElement.getAttribute("href");
  const scrolled = [...part.querySelectorAll(".scroll")].map((box) => box.scrollLeft);
  localise(fresh);
  part.replaceChildren(...fresh.childNodes);
  part.querySelectorAll(".scroll").forEach((box, i) => (box.scrollLeft = scrolled[i] ?? 0));
  if (focused) part.querySelector(`[href="${CSS.escape(focused)}"]`)?.focus({ preventScroll: true });
}

async function refresh() {
  if (!document.hidden && document.getSelection().isCollapsed) {
    const response = await fetch(location.href).catch(() => null);
    const text = response?.ok && (await response.text().catch(() => null));
    document.getElementById("stale").hidden = Boolean(text);
    if (text) {
      const page = new DOMParser().parseFromString(text, "text/html");
      for (const part of document.querySelectorAll("[data-live]")) {
        const fresh = page.getElementById(part.id);
        if (fresh) swap(part, fresh);
      }
    }
  }
  setTimeout(refresh, 1500);
}

for (const part of document.querySelectorAll("[data-live]")) rendered.set(part.id, part.innerHTML);
localise(document);
if (rendered.size > 0 && "refresh" in document.body.dataset) setTimeout(refresh, 1500);
