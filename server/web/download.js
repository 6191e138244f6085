// Links to a job's files. With a token the page fetches the file itself, since a link cannot send one.
import { addressOf, call, hasToken, messageOf } from "./api.js";
import { element, part, setText } from "./dom.js";

/** @param {unknown} fault */
export const showFault = (fault) => setText(part("job-error"), messageOf(fault));

/** @param {string} path @param {string} file @param {string} label */
export function downloadLink(path, file, label) {
  const link = element("a", { href: addressOf(path), download: file, "aria-label": `Download ${file}` }, label);
  link.addEventListener("click", async (event) => {
    if (!hasToken()) return;
    event.preventDefault();
    try {
      const address = URL.createObjectURL(await call(path));
      element("a", { href: address, download: file }).click();
      setTimeout(() => URL.revokeObjectURL(address), 60e3);
    } catch (fault) {
      showFault(fault);
    }
  });
  return link;
}
