"use strict";
// A click on a heading sorts its table: numbers from the largest, names from A. A second click reverses the order.
for (const heading of document.querySelectorAll("th")) {
  const button = document.createElement("button");
  button.append(...heading.childNodes);
  heading.append(button);
  button.addEventListener("click", () => {
    const table = heading.closest("table");
    const isFigure = heading.classList.contains("figure");
    const ascending = heading.ariaSort ? heading.ariaSort === "descending" : !isFigure;
    const compare = (one, other) =>
      isFigure
        ? (one.dataset.value ?? -1) - (other.dataset.value ?? -1)
        : one.textContent.localeCompare(other.textContent, "en", { numeric: true });
    const cell = (row) => row.cells[heading.cellIndex];
    const rows = [...table.tBodies[0].rows];
    rows.sort((one, other) => (ascending ? 1 : -1) * compare(cell(one), cell(other)));
    table.tBodies[0].append(...rows);
    table.querySelectorAll("th").forEach((other) => other.removeAttribute("aria-sort"));
    heading.ariaSort = ascending ? "ascending" : "descending";
  });
}
