// Which view is shown. A word on the map is in the address, so Back and a reload both work.

import { byId } from "./dom.js";
import { lookUp } from "./map.js";
import { closePanel } from "./panel.js";
import { openText } from "./reader.js";
import { recalled, remember } from "./session.js";

let readTo = 0;

export function showText({ editing }) {
  remember("editing", editing);
  if (location.hash.startsWith("#word=")) location.hash = "text";
  else showView();
}

export function showView() {
  const address = new URLSearchParams(location.hash.slice(1));
  const textView = openText() && !recalled("editing") ? "reader" : "composer";
  const view = address.has("word") ? "explorer" : textView;
  closePanel();
  if (!byId("reader").hidden) readTo = scrollY;
  for (const name of ["composer", "reader", "explorer"]) byId(name).hidden = name !== view;
  byId("to-map").ariaCurrent = view === "explorer" ? "page" : null;
  byId("to-text").ariaCurrent = view === "explorer" ? null : "page";
  scrollTo(0, view === "reader" ? readTo : 0);

  if (view === "explorer") {
    byId("to-map").hash = location.hash;
    lookUp(address.get("word"), address.get("sense"));
  } else if (view === "composer") {
    byId("cancel-edit").hidden = !openText();
    byId("example").hidden = Boolean(byId("draft").value);
    byId("draft").focus();
  }
}

addEventListener("hashchange", showView);
