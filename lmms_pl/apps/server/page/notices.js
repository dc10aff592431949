// Short messages. Any error that nothing else catches is shown here, in its own words.

import { button, byId, element } from "./dom.js";

const SECONDS_SHOWN = 6;
let timer;

export function tell(message, { failure = false, lasting = failure, undo } = {}) {
  const close = () => byId("toast").replaceChildren();
  const undoing = () => {
    close();
    return undo();
  };
  byId("toast").replaceChildren(
    element(
      "div",
      { className: failure ? "card failure" : "card" },
      element("span", {}, message),
      undo ? button("Undo", undoing) : button("Dismiss", close),
    ),
  );
  clearTimeout(timer);
  if (!lasting) timer = setTimeout(close, 1000 * SECONDS_SHOWN);
}

addEventListener("unhandledrejection", (event) => {
  event.preventDefault();
  if (event.reason.name !== "AbortError") tell(event.reason.message, { failure: true });
});
