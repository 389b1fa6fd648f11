// Sorts each block of a table by the column whose heading is clicked. Gaps stay last.
function key(row, index) {
  const text = row.cells[index].firstChild?.textContent.trim() ?? "";
  if (text === "tie") return 1;
  return /^\d[\d,.]*(\s|$)/.test(text) ? parseFloat(text.replaceAll(",", "")) : text;
}

function compare(a, b, sign) {
  const rank = (value) => (typeof value === "number" ? 0 : value === "" || value === "–" ? 2 : 1);
  if (rank(a) !== rank(b)) return rank(a) - rank(b);
  return sign * (rank(a) ? a.localeCompare(b, "en", { numeric: true }) : a - b);
}

function sort(table, heading) {
  const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  for (const other of heading.parentElement.cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  for (const body of table.tBodies) {
    const rows = [...body.rows].filter((row) => !row.classList.contains("heading"));
    rows.sort((a, b) => compare(key(a, heading.cellIndex), key(b, heading.cellIndex), sign));
    body.append(...rows);
  }
}

for (const table of document.querySelectorAll("table.sortable")) {
  for (const heading of [...table.tHead.rows].at(-1).cells) {
    heading.tabIndex = 0;
    heading.addEventListener("click", () => sort(table, heading));
    heading.addEventListener("keydown", (event) => event.key === "Enter" && sort(table, heading));
  }
}
