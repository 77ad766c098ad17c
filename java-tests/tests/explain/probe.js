"use strict";
// Appended to a report by its test: uses the page as a reader would, and leaves what it saw as JSON.
{
  const texts = (selector) => [...document.querySelectorAll(selector)].map((element) => element.textContent);
  const table = document.querySelector("#set-1 table");
  const sorted = (column) => {
    table.querySelectorAll("th button")[column].click();
    return [...table.tBodies[0].rows].map((row) => row.cells[0].textContent);
  };
  const width = (element) => element.getBoundingClientRect().width;
  const picture = document.querySelector(".picture");
  const seen = {
    heading: texts("h1"),
    sets: texts("#verdicts a"),
    verdicts: texts("#verdicts .badge"),
    roots: texts("#set-1 .tree > li > details > summary .name"),
    generations: texts("#set-1 .part:nth-child(2) td .name"),
    sorted: [sorted(1), sorted(1), sorted(0)],
    largestShare: width(picture.firstElementChild) / width(picture),
    tags: [...new Set([...document.body.querySelectorAll("*")].map((element) => element.localName))],
    scripts: document.scripts.length,
    requests: performance.getEntriesByType("resource").length,
    overflows: document.documentElement.scrollWidth > window.innerWidth,
    background: getComputedStyle(document.body).backgroundColor,
  };
  document.body.textContent = `SEEN${encodeURIComponent(JSON.stringify(seen))}SEEN`;
}
