// The cards that the page opens on. Their pictures are files that scripts/draw-gallery made from real results, so
// showing them starts no job.
import { addressOf } from "./api.js";
import { element, part } from "./dom.js";
import { sections } from "./examples.js";

/** @typedef {import("./examples.js").Example} Example */

/**
 * A card's address only fills the form, so that no link or bookmark can start a job. A plain click also runs it.
 * @param {Example} example @param {(example: Example) => void} onRun
 */
function card(example, onRun) {
  const { name, problem, title, about, payload } = example;
  const id = `example-${name}`;
  const href = `#${new URLSearchParams({ problem, example: name })}`;
  const picture = element("img", { src: addressOf(`web/thumbnails/${name}.webp`), alt: "", loading: "lazy" });
  const link = element("a", { id, href, "aria-labelledby": `${id}-title`, "aria-describedby": `${id}-about` },
    element("figure", {}, picture),
    element("p", { class: "payload" }, payload ?? ""),
    element("h3", { id: `${id}-title` }, title),
    element("p", { id: `${id}-about`, class: "note" }, about),
    element("p", { class: "foot" }, element("code", {}, problem), element("span", {}, "Run →")));
  link.addEventListener("click", (event) => event.ctrlKey || event.metaKey || event.shiftKey || onRun(example));
  return element("li", {}, link);
}

/** @param {(example: Example) => void} onRun */
export function attachGallery(onRun) {
  for (const { title, examples } of sections) {
    const cards = element("ul", { class: "cards" }, ...examples.map((example) => card(example, onRun)));
    part("examples").append(element("section", {}, element("h2", {}, title), cards));
  }
}
