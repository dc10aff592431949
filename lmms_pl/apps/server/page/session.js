// What survives a reload. It ends with the tab, so the next program on this port cannot read it.

import { tell } from "./notices.js";

export const recalled = (name) => JSON.parse(sessionStorage.getItem(name));

export function remember(name, value) {
  try {
    sessionStorage.setItem(name, JSON.stringify(value));
  } catch {
    sessionStorage.removeItem(name);
    tell("This text is too long for the browser to keep, so a reload would lose it.");
  }
}
