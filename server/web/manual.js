// Finishes a page of the manual, which the build has made from Markdown: its title, and the anchors of its headings.
import { element, part } from "./dom.js";

const page = part("document");
part("to-manual").ariaCurrent = "true";
document.title = `${page.querySelector("h1")?.textContent} · warpmill`;

// The manual's links name headings as code hosts do: in lower case, with hyphens, and numbered if they repeat.
/** @type {Map<string, number>} */
const counts = new Map();
for (const heading of page.querySelectorAll("h1, h2, h3, h4")) {
  const words = (heading.textContent ?? "").toLowerCase().replace(/[^\p{L}\p{Nd} _-]/gu, "").replaceAll(" ", "-");
  const count = counts.get(words) ?? 0;
  counts.set(words, count + 1);
  heading.id = count ? `${words}-${count}` : words;
}

for (const table of page.querySelectorAll("table")) {
  const scroller = element("div", { class: "scroller" });
  table.replaceWith(scroller);
  scroller.append(table);
}

// The browser looked for the address's heading before it had an anchor. Going back keeps the reader's own place.
const [arrival] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
if (arrival.type === "navigate")
  addEventListener("load", () => document.getElementById(decodeURIComponent(location.hash.slice(1)))?.scrollIntoView());
