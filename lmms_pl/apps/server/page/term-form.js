// The form that gives a word a meaning of the user's own.

import { element, spaced, whileDisabled } from "./dom.js";
import { addTerm } from "./lessons.js";

const field = (label, control) => element("label", {}, label, control);

// `nearest` gives the senses that are offered as its parent.
export function termForm(use, nearest) {
  const { lemma, text } = use.word;
  const word = element("input", {
    value: lemma ? spaced(lemma) : text,
    required: true,
    maxLength: 300,
  });
  const definition = element("textarea", { rows: 2, required: true, maxLength: 1000 });
  const parent = element("select", {}, new Option("Nothing in particular", ""));
  const name = element("input", { maxLength: 300, placeholder: "The word itself" });
  const failure = element("p", { className: "failure", role: "alert" });
  const submit = element("button", { className: "primary" }, "Add the term");
  const form = element(
    "form",
    {},
    field("Word or phrase", word),
    field("Definition", definition),
    field("A kind of", parent),
    field("Its name in downloads", name),
    failure,
    submit,
  );
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    const term = {
      lemmas: [word.value],
      definition: definition.value,
      parent: parent.value || null,
      sense: name.value || null,
    };
    whileDisabled(submit, () => addTerm(use, term)).catch((error) => {
      failure.textContent = error.message;
    });
  });

  const details = element(
    "details",
    { className: "new-term" },
    element("summary", {}, "Add a meaning of your own"),
    form,
  );
  const prepare = async () => {
    definition.focus();
    form.scrollIntoView({ block: "nearest" });
    for (const own of await nearest())
      parent.add(new Option(`${spaced(own.lemma)}: ${own.gloss}`, own.synset));
  };
  details.addEventListener("toggle", prepare, { once: true });
  return details;
}
