// Fits the page to the server's language, and credits that language's wordnets.

import { get } from "./api.js";
import { byId } from "./dom.js";

export async function showLanguage() {
  const { language, credits } = await get("health");
  if (language === "en") return;
  const name = new Intl.DisplayNames(["en"], { type: "language" }).of(language);
  for (const id of ["draft", "word", "text"])
    Object.assign(byId(id), { lang: language, dir: "auto" });
  byId("draft").placeholder = `Some text in ${name}`;
  byId("word").placeholder = `A word in ${name}`;
  byId("example").style.display = "none";
  byId("credits").textContent = credits.length
    ? `${name} words are from ${credits.join("; ")}.`
    : "";
}
