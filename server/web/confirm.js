// A question in the page itself, before something that cannot be undone.
import { button, element } from "./dom.js";

/** @param {HTMLElement} place */
export function dropQuestion(place) {
  place.replaceChildren();
  place.removeAttribute("aria-label");
  place.hidden = true;
}

/**
 * The focus goes to the harmless answer, and afterwards to `then`.
 * @param {HTMLElement} place an empty row
 * @param {{question: string, yes: string, no: string, then: HTMLElement}} wording
 * @param {() => unknown} action
 */
export function ask(place, { question, yes, no, then }, action) {
  const close = () => {
    dropQuestion(place);
    then.focus();
  };
  const [agree, decline] = [button(yes, () => (close(), action())), button(no, close)];
  place.replaceChildren(element("p", {}, question), agree, decline);
  place.setAttribute("aria-label", question);
  place.hidden = false;
  decline.focus();
}
