"use strict";

// Tool calls are fetched when first opened, since a trace can be far larger than the rest of its page.
for (const trace of document.querySelectorAll("details[data-load]")) {
  trace.addEventListener("toggle", async () => {
    const place = trace.querySelector(".loaded");
    if (!trace.open || place.querySelector(".calls")) return;
    try {
      const response = await fetch(trace.dataset.load);
      if (!response.ok) throw new Error(response.statusText);
      place.innerHTML = await response.text();
    } catch {
      place.textContent = "The tool calls could not be loaded. Is the viewer still running?";
    }
  });
}

// The filter that was changed gets the focus back on the page that it leads to.
document.querySelector(".filters")?.addEventListener("change", ({ target }) => {
  if (!target.matches("select")) return;
  sessionStorage.setItem("filter", target.id);
  target.form.requestSubmit();
});
document.getElementById(sessionStorage.getItem("filter"))?.focus();
sessionStorage.removeItem("filter");

document.addEventListener("keydown", (event) => {
  const modified = event.altKey || event.ctrlKey || event.metaKey || event.shiftKey;
  if (modified || event.target !== document.body || !event.key.startsWith("Arrow")) return;
  document.querySelector(`[aria-keyshortcuts="${event.key}"]`)?.click();
});
