// Buttons, forms and dialogs, and the messages that say how their work went.
//
// The `work` of each may return a message: a text, or an array of a text and any cautions from the server.

import { h, notice, submit, values } from "./parts.js";
import { inConsoleWords } from "./wording.js";

const TOAST_SECONDS = 12;
const DOUBLE_CLICK_MS = 500;
const MOST_CAUTIONS = 3;

export const toasts = h("div", { id: "toast", role: "status" });
let toastTimer, lastClick;

// Shows a message. One that has a caution, or is an error, stays until it is dismissed or replaced.
export function toast(message, isError) {
  const [said, ...given] = [message].flat(), cautions = [...new Set(given)];
  const shown = cautions.slice(0, MOST_CAUTIONS).map((each) => h("p.caution", {}, inConsoleWords(each)));
  const dismiss = h("button.plain", { type: "button", "aria-label": "Dismiss", onclick: () => toasts.replaceChildren() }, "×");
  toasts.replaceChildren(h(isError ? "div.failed" : "div", {},
    h("div", {}, h("p", {}, said), shown, cautions.length > MOST_CAUTIONS && h("p.caution", {}, `And ${cautions.length - MOST_CAUTIONS} more like these.`)), dismiss));
  clearTimeout(toastTimer);
  if (!isError && !cautions.length) toastTimer = setTimeout(() => toasts.replaceChildren(), TOAST_SECONDS * 1000);
}

// The first click of a double click may redraw a list or open a dialog, so the second would land on another button.
addEventListener("click", (event) => {
  const pressed = event.detail && event.target.closest("button:not([data-repeats])");
  if (!pressed) return;
  const isNear = lastClick && Math.hypot(event.x - lastClick.x, event.y - lastClick.y) < 8;
  if (event.detail > 1 || (isNear && event.timeStamp - lastClick.timeStamp < DOUBLE_CLICK_MS)) event.preventDefault(), event.stopPropagation();
  else lastClick = event;
}, true);

// Runs `work` for a button, and ignores further clicks until it has finished.
async function busy(control, work) {
  if (control.hasAttribute("aria-disabled")) return;
  const around = control.closest("[tabindex]");
  control.setAttribute("aria-disabled", true);
  try {
    const message = await work();
    if (typeof message === "string" || Array.isArray(message)) toast(message);
  } catch (error) {
    toast(error.message, true);
  }
  control.removeAttribute("aria-disabled");
  if (document.activeElement !== document.body) return;
  // The button has been redrawn or removed. The focus goes to its successor, or else to the list or page that had it.
  const name = control.ariaLabel, successor = name && [...document.querySelectorAll("main button")].find((each) => each.ariaLabel === name);
  (successor || (around?.isConnected ? around : document.querySelector("h1"))).focus({ preventScroll: true });
}

// `about` completes the button's name for a screen reader, as in "Block" and "water gun".
export const button = (label, work, { style, about, repeats } = {}) =>
  h(style ? `button.${style}` : "button",
    { type: "button", "aria-label": about && `${label} ${about}`, "data-repeats": repeats, onclick: (event) => busy(event.currentTarget, work) }, label);

export const form = (work, ...children) =>
  h("form", {
    onsubmit(event) {
      event.preventDefault();
      const node = event.currentTarget;
      busy(node.querySelector(".primary"), () => work(values(node), node));
    },
  }, children);

// Opens a dialog with a form, and calls `work` with the form's values when it is submitted. The promise resolves to the
// result of `work`, or to undefined if the dialog is cancelled. If `work` fails, the dialog stays open, keeps what was
// typed, and shows the error. Work that has started can't be called back, so Cancel is off meanwhile.
export const ask = (title, verb, work, ...children) =>
  new Promise((resolve, reject) => {
    const problem = h("div", { role: "alert" }), go = submit(verb), cancel = button("Cancel", () => dialog.close());
    async function attempt(given) {
      cancel.disabled = true;
      try {
        const result = await work(given);
        dialog.close();
        dialog.remove();
        resolve(result);
      } catch (error) {
        dialog.open ? problem.replaceChildren(notice(error.message)) : reject(error);
      }
      cancel.disabled = false;
    }
    const dialog = h("dialog", {
      "aria-labelledby": "dialog-title",
      oncancel: (event) => cancel.disabled && event.preventDefault(),
      onclose: () => (cancel.disabled || resolve(), dialog.remove()),
    }, form(attempt, h("h2", { id: "dialog-title" }, title), children, problem, h("div.buttons", {}, go, cancel)));
    document.body.append(dialog);
    dialog.showModal();
  });

// Asks before something is deleted. The focus starts on Cancel, so that a held Enter key deletes nothing.
export function confirm(title, verb, work, ...children) {
  const answer = ask(title, verb, work, ...children), dialog = document.querySelector("dialog:last-of-type");
  dialog.querySelector(".primary").classList.add("danger");
  (dialog.querySelector("input") ?? dialog.querySelector(".buttons > :last-child")).focus();
  return answer;
}
