// Building elements. Strings only ever become text, so nothing that a user types is markup.

export const byId = (id) => document.getElementById(id);

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.flat().filter(Boolean));
  return made;
}

// A button that is disabled while its action runs.
export function button(label, action, properties = {}) {
  const made = element("button", { type: "button", ...properties }, label);
  made.addEventListener("click", () => whileDisabled(made, action));
  return made;
}

export async function whileDisabled(control, action) {
  const work = action();
  if (!(work instanceof Promise)) return;
  control.disabled = true;
  try {
    await work;
  } finally {
    control.disabled = false;
  }
}

export const spaced = (lemma) => lemma.replaceAll("_", " ");
export const percent = (share) => (share < 0.005 ? "<1%" : `${Math.round(100 * share)}%`);
