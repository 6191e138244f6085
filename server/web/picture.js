// A result's picture: a still one, or an animation with its controls. It is fetched by script, since an img cannot send
// a token.
import { framesOf } from "./apng.js";
import { button, element, setText } from "./dom.js";
import { showFault } from "./download.js";

/**
 * An img, and what puts a file in it. The file's address lasts until the next, so that the user can save the picture.
 * @param {string} name @param {AbortSignal} signal
 */
function screenFor(name, signal) {
  const image = element("img", { alt: `Picture of ${name}` });
  signal.addEventListener("abort", () => URL.revokeObjectURL(image.src));
  const show = async (/** @type {Blob} */ file) => {
    if (signal.aborted) return;
    URL.revokeObjectURL(image.src);
    image.src = URL.createObjectURL(file);
    await image.decode();
  };
  return { image, show };
}

/** @param {Blob} file @param {string} name @param {AbortSignal} signal tells when it is no longer on show */
export async function stillView(file, name, signal) {
  const { image, show } = screenFor(name, signal);
  await show(file);
  return [image];
}

/**
 * It plays at once, unless the user has asked for less motion: then it rests on the last frame.
 * @param {Blob} file @param {string} name @param {AbortSignal} signal tells when it is no longer on show
 */
export async function playerView(file, name, signal) {
  const frames = framesOf(await file.arrayBuffer());
  if (frames.length < 2) return stillView(file, name, signal);
  const { image, show } = screenFor(name, signal);
  const slider = element("input", { type: "range", min: "1", max: String(frames.length), "aria-label": "Frame" });
  const count = element("span", { class: "note", "aria-hidden": "true" });
  const toggle = button("", () => (setPlaying(!isPlaying), isPlaying && advance()));
  let isPlaying = false;
  let isDecoding = false;
  let timer = 0;

  /** @param {boolean} playing */
  function setPlaying(playing) {
    isPlaying = playing;
    clearTimeout(timer);
    setText(toggle, playing ? "Pause" : "Play");
  }

  /** Shows the slider's frame. One is decoded at a time, so a quick drag skips frames and never queues them. */
  async function catchUp() {
    if (isDecoding) return;
    isDecoding = true;
    const startedMs = performance.now();
    let shown = 0;
    while (shown !== slider.valueAsNumber) {
      shown = slider.valueAsNumber;
      await show(frames[shown - 1].still()).catch((fault) => signal.aborted || (setPlaying(false), showFault(fault)));
      setText(count, `${shown} of ${frames.length}`);
    }
    isDecoding = false;
    const restMs = frames[shown - 1].delayMs - (performance.now() - startedMs);
    if (isPlaying && !signal.aborted) timer = setTimeout(advance, restMs);
  }

  function advance() {
    slider.valueAsNumber = (slider.valueAsNumber % frames.length) + 1;
    catchUp();
  }

  slider.addEventListener("input", () => (setPlaying(false), catchUp()));
  for (const type of ["focus", "pointerdown"]) slider.addEventListener(type, () => setPlaying(false));
  setPlaying(!matchMedia("(prefers-reduced-motion: reduce)").matches);
  slider.valueAsNumber = isPlaying ? 1 : frames.length;
  await catchUp();
  const controls = { class: "row player", role: "group", "aria-label": `Playing ${name}` };
  return [image, element("div", controls, toggle, slider, count)];
}
