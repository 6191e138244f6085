// A text area for a long text, such as a model: it numbers the lines, and points at the place that a refusal names.
// Lines never wrap and are equally high, so a line's position follows from its number.
import { element, setText } from "./dom.js";

const [FEWEST_ROWS, MOST_ROWS] = [8, 20];

/**
 * The index in `text` of a line and a column, which count from 1. The server counts characters, and JavaScript counts
 * some characters twice. A column past the end of its line is that end.
 * @param {string} text @param {number} line @param {number} column
 */
function indexOf(text, line, column) {
  const lines = text.split("\n", line);
  const before = [...(lines.pop() ?? "")].slice(0, column - 1).join("");
  return [...lines, before].join("\n").length;
}

export class Editor {
  /** @param {HTMLTextAreaElement} area which has its id */
  constructor(area) {
    this.area = area;
    this.lineCount = 1;
    this.markedLine = 0; // none
    this.numbers = element("div");
    this.band = element("div", { class: "marked-line", hidden: "" });
    this.gutter = element("div", { class: "gutter", "aria-hidden": "true" }, this.numbers);
    this.frame = element("div", { class: "editor" }, this.band, this.gutter, area);
    this.message = element("p", { id: `${area.id}-error`, class: "error", role: "alert" });
    area.setAttribute("wrap", "off");
    area.setAttribute("aria-errormessage", this.message.id);
    area.addEventListener("scroll", () => this.draw());
    new ResizeObserver(() => this.draw()).observe(area);
  }

  get lineHeight() {
    return parseFloat(getComputedStyle(this.area).lineHeight);
  }

  /** Call it whenever the text has changed. */
  refresh() {
    this.frame.hidden = this.area.hidden;
    this.lineCount = this.area.value.split("\n").length;
    this.area.rows = Math.min(Math.max(this.lineCount + 1, FEWEST_ROWS), MOST_ROWS);
    this.gutter.style.width = `${Math.max(String(this.lineCount).length, 2) + 2}ch`;
    this.draw();
  }

  /** Only the lines in view get a number, so a long text costs no more than a short one. */
  draw() {
    const { lineHeight, markedLine } = this;
    const { scrollTop, clientHeight } = this.area;
    if (!clientHeight) return;
    const first = Math.floor(Math.max(scrollTop, 0) / lineHeight) + 1;
    const length = Math.min(Math.ceil(clientHeight / lineHeight) + 1, this.lineCount - first + 1);
    const number = (/** @type {number} */ line) => element(line === markedLine ? "mark" : "div", {}, String(line));
    const shift = (/** @type {number} */ line) => `translateY(${(line - 1) * lineHeight - scrollTop}px)`;
    this.numbers.replaceChildren(...Array.from({ length }, (_, i) => number(first + i)));
    this.numbers.style.transform = shift(first);
    this.band.style.transform = shift(markedLine);
    this.band.hidden = !markedLine;
  }

  /**
   * Shows the message below the text. If it names a line and a column, it marks the line and puts the caret there.
   * @param {string} message
   */
  showRefusal(message) {
    const { area } = this;
    const place = area.hidden ? null : /\bline (\d+), column (\d+)/.exec(message);
    setText(this.message, message);
    if (place) {
      this.markedLine = Math.min(Number(place[1]), this.lineCount);
      const index = indexOf(area.value, this.markedLine, Number(place[2]));
      area.blur(); // a browser scrolls to the caret only as the focus arrives
      area.setSelectionRange(index, index);
      area.focus();
      area.scrollTop = (this.markedLine - 0.5) * this.lineHeight - area.clientHeight / 2;
      this.draw();
      this.frame.scrollIntoView({ block: "nearest" });
    }
    this.message.scrollIntoView({ block: "nearest" });
  }

  clearRefusal() {
    this.markedLine = 0;
    setText(this.message, "");
    this.draw();
  }
}
