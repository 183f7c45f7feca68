"use strict";

for (const heading of document.querySelectorAll(".sortable th")) {
  heading.querySelector("button").addEventListener("click", () => {
    const direction = heading.ariaSort === "ascending" ? -1 : 1;
    for (const other of heading.parentElement.children) other.ariaSort = null;
    heading.ariaSort = direction > 0 ? "ascending" : "descending";
    const key = (row) => row.cells[heading.cellIndex].dataset.rank ?? row.cells[heading.cellIndex].textContent;
    const { compare } = new Intl.Collator(undefined, { numeric: true });
    const body = heading.closest("table").tBodies[0];
    for (const row of [...body.rows].sort((a, b) => direction * compare(key(a), key(b)))) body.append(row);
  });
}

const marks = [...document.querySelectorAll(".text .number")];
const cardOf = (mark) => document.getElementById(mark.hash.slice(1));
let current = -1;

for (const [index, mark] of marks.entries()) {
  mark.addEventListener("focus", () => {
    if (current >= 0) cardOf(marks[current]).classList.remove("current");
    current = index;
    const card = cardOf(mark);
    card.classList.add("current");
    card.parentElement.scrollTop = card.offsetTop - 8;
  });
}

document.addEventListener("keydown", (event) => {
  const step = { n: 1, p: -1 }[event.key];
  if (!step || !marks.length || event.ctrlKey || event.metaKey || event.altKey) return;
  const mark = marks.at((current < 0 && step < 0 ? -1 : current + step) % marks.length);
  mark.closest("details")?.setAttribute("open", "");
  mark.focus({ preventScroll: true });
  mark.scrollIntoView({ block: "center" });
});
