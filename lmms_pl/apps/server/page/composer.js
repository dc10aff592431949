// Where a text comes from: typed, pasted, picked as a file, or dropped on the page.

import { send } from "./api.js";
import { byId, whileDisabled } from "./dom.js";
import { closeText, openText, read } from "./reader.js";
import { recalled, remember } from "./session.js";
import { showText } from "./views.js";

const LARGEST_FILE = 25_000_000; // the server's limit, which is quicker to meet here
const draft = byId("draft");
const trouble = byId("file-trouble");
const submit = byId("compose").querySelector(".primary");
let troubled = null;

// Typed text has no name. A failure leaves the text that was open as it is.
async function take(content, name, options = {}) {
  trouble.hidden = true;
  submit.textContent = "Reading…";
  try {
    const text = { name, ...(await upload(content, name, options)) };
    await read(text);
    remember("text", text);
    showText({ editing: false });
    scrollTo(0, 0);
  } catch (error) {
    troubled = content;
    byId("file-error").textContent = error.message.replace(/^The file/, () => name ?? "The text");
    byId("file-options").hidden = !name || !/column|encoding/.test(error.message);
    trouble.hidden = false;
    showText({ editing: true });
  } finally {
    submit.textContent = "Find senses";
  }
}

async function upload(body, name, options) {
  if (body.size > LARGEST_FILE)
    throw new Error(`The file is over ${LARGEST_FILE / 1e6} MB. Split it.`);
  const extension = name?.match(/\.(\w{1,20})$/)?.[1].toLowerCase() ?? "txt";
  return (await send("POST", "read", { body, query: { extension, ...options } })).json();
}

function takeFile(file) {
  trouble.reset();
  return file && whileDisabled(submit, () => take(file, file.name));
}

function setDraft(text) {
  draft.value = text;
  remember("draft", text);
}

export async function restore() {
  draft.value = recalled("draft") ?? "";
  if (recalled("text")) await read(recalled("text"));
}

draft.addEventListener("input", () => {
  remember("draft", draft.value);
  byId("example").hidden = Boolean(draft.value);
});
draft.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) submit.click();
});
byId("compose").addEventListener("submit", (event) => {
  event.preventDefault();
  if (draft.value.trim()) whileDisabled(submit, () => take(new Blob([draft.value])));
  else draft.focus();
});
byId("example").addEventListener("click", () => {
  setDraft(byId("example-text").textContent);
  submit.click();
});
trouble.addEventListener("submit", (event) => {
  event.preventDefault();
  whileDisabled(submit, () =>
    take(troubled, troubled.name, Object.fromEntries(new FormData(trouble))),
  );
});

byId("edit").addEventListener("click", () => showText({ editing: true }));
byId("cancel-edit").addEventListener("click", () => showText({ editing: false }));
byId("new").addEventListener("click", () => {
  if (!openText().name) setDraft("");
  closeText();
  remember("text", null);
  trouble.hidden = true;
  showText({ editing: true });
});

byId("open-file").addEventListener("click", () => byId("file").click());
byId("file").addEventListener("change", ({ target }) => {
  takeFile(target.files[0]);
  target.value = "";
});
addEventListener("dragover", (event) => {
  if (!event.dataTransfer.types.includes("Files")) return;
  event.preventDefault();
  byId("dropping").hidden = false;
});
addEventListener("dragleave", () => {
  byId("dropping").hidden = true;
});
addEventListener("drop", (event) => {
  byId("dropping").hidden = true;
  if (!event.dataTransfer.files.length) return;
  event.preventDefault();
  takeFile(event.dataTransfer.files[0]);
});
