"use strict";
// Filtering and sorting. Every table is whole without it.

function filter(form) {
  const { search, ...chosen } = Object.fromEntries(new FormData(form));
  const words = search.toLowerCase().split(/\s+/);
  const matches = ({ dataset }) =>
    words.every((word) => dataset.search.toLowerCase().includes(word)) &&
    Object.entries(chosen).every(([name, value]) => !value || dataset[name] === value);
  const listed = [...document.querySelectorAll("tr[data-search]")];
  const shown = new Set(listed.filter(matches).map((row) => row.dataset.run));
  for (const row of document.querySelectorAll("tr[data-run]")) row.hidden = !shown.has(row.dataset.run);
  for (const part of document.querySelectorAll("tbody, [data-hides-when-empty]")) {
    if (part.querySelector("[data-run]")) part.hidden = !part.querySelector("[data-run]:not([hidden])");
  }
  const status = shown.size < listed.length ? `Showing ${shown.size} of ${listed.length}, in all of this page.` : "";
  document.getElementById("shown").textContent = status;
  document.dispatchEvent(new Event("filtered"));
}

// The filters are kept in the address, so that a view can be linked to.
function watch(form) {
  const given = new URLSearchParams(location.search);
  for (const field of form.elements) field.value = given.get(field.name) ?? "";
  form.hidden = false;
  form.addEventListener("submit", (event) => event.preventDefault());
  form.addEventListener("input", () => {
    filter(form);
    const address = new URL(location);
    address.search = new URLSearchParams([...new FormData(form)].filter(([, value]) => value));
    history.replaceState(null, "", address);
  });
  if (given.size) filter(form);
}

// Within each division, and with what is not reported last.
function sort(head) {
  const opposite = { ascending: "descending", descending: "ascending" };
  const order = opposite[head.getAttribute("aria-sort")] ?? head.dataset.sort;
  for (const other of head.parentElement.cells) other.removeAttribute("aria-sort");
  head.setAttribute("aria-sort", order);
  const key = (row) => {
    const value = parseFloat(row.cells[head.cellIndex].dataset.value);
    return Number.isNaN(value) ? Number.MAX_VALUE : order === "ascending" ? value : -value;
  };
  for (const body of head.closest("table").tBodies) {
    body.append(...[...body.querySelectorAll("[data-run]")].sort((a, b) => key(a) - key(b)));
  }
}

document.querySelectorAll("form.filters").forEach(watch);
for (const head of document.querySelectorAll("th[data-sort]")) {
  const button = document.createElement("button");
  button.append(...head.childNodes);
  button.addEventListener("click", () => sort(head));
  head.append(button);
}
