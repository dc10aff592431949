// The panel beside the text or the map. On a phone it is a sheet at the bottom.

import { button, byId, element } from "./dom.js";

const panel = byId("panel");
let whenClosed = null;

export const onPanelClosed = (action) => {
  whenClosed = action;
};

// `content` is a promise of its parts. If another opens meanwhile, this one's are dropped.
export async function openPanel(title, subtitle, content) {
  const close = button("×", closePanel, { ariaLabel: "Close" });
  const header = element(
    "header",
    {},
    element("h2", {}, title),
    element("span", { className: "small" }, subtitle),
    close,
  );
  const waiting = element("p", { className: "small" }, "Looking it up…");
  const hadFocus = panel.contains(document.activeElement);
  panel.replaceChildren(header, waiting);
  panel.hidden = false;
  if (hadFocus) panel.focus();
  const parts = await content.catch((error) => [
    element("p", { className: "failure", role: "alert" }, error.message),
  ]);
  waiting.replaceWith(...parts.filter(Boolean));
}

export function closePanel() {
  panel.hidden = true;
  panel.replaceChildren();
  whenClosed?.();
  whenClosed = null;
}

document.addEventListener("keydown", (event) => {
  if (event.key !== "Escape" || byId("token").open) return;
  if (event.target.closest("#panel form"))
    panel.focus(); // so that one slip loses no typing
  else closePanel();
});
