// The server's OpenAPI description, as a page.

import { byId, element } from "./dom.js";

const api = await (await fetch("openapi.json")).json();

const resolved = (schema) =>
  schema.$ref ? api.components.schemas[schema.$ref.split("/").pop()] : schema;
const prose = (text = "") =>
  text.split("`").map((part, place) => (place % 2 ? element("code", {}, part) : part));

function typeOf(given) {
  const { anyOf, enum: values, items, prefixItems, type = "any" } = resolved(given);
  if (anyOf) return anyOf.map(typeOf).join(" or ");
  if (values) return values.join(", ");
  if (prefixItems) return `[${prefixItems.map(typeOf).join(", ")}]`;
  return items ? `list of ${typeOf(items)}` : type;
}

function fieldsOf(given) {
  const { anyOf, items, properties, required = [] } = resolved(given);
  if (anyOf || items) return fieldsOf(items ?? anyOf[0]);
  const fields = Object.entries(properties ?? {});
  return (
    fields.length &&
    element(
      "ul",
      {},
      fields.map(([name, own]) => field(name, own, required.includes(name))),
    )
  );
}

function field(name, schema, required) {
  const kind = element(
    "span",
    { className: "small" },
    typeOf(schema) + (required ? "" : " (optional)"),
  );
  return element(
    "li",
    {},
    element("code", {}, name),
    kind,
    prose(schema.description),
    fieldsOf(schema),
  );
}

// A command with the examples of the required fields, if they all have one.
function commandOf(method, path, { parameters = [], requestBody }) {
  const body = resolved(requestBody?.content["application/json"]?.schema ?? {});
  const fields = (body.required ?? []).map((name) => [name, body.properties[name].examples?.[0]]);
  const query = parameters
    .filter((own) => own.required)
    .map((own) => [own.name, own.schema.examples?.[0]]);
  if ([...fields, ...query].some(([, example]) => !example)) return null;
  const address = new URL(`.${path}`, location.href);
  address.search = new URLSearchParams(query);
  const data = fields.length
    ? ` --json '${JSON.stringify(Object.fromEntries(fields))}'`
    : " --data-binary @notes.txt";
  return `curl ${method === "delete" ? "-X DELETE " : ""}'${address}'${requestBody ? data : ""}`;
}

function routeOf([method, path, route]) {
  const schemaOf = (part) => part?.content?.["application/json"]?.schema ?? {};
  const command = commandOf(method, path, route);
  const parts = {
    Example: command && element("pre", {}, command),
    Parameters:
      route.parameters &&
      element(
        "ul",
        {},
        route.parameters.map((own) => field(own.name, own.schema, own.required)),
      ),
    Body: fieldsOf(schemaOf(route.requestBody)),
    Answer: fieldsOf(schemaOf(route.responses[200])),
  };
  const summary = element(
    "summary",
    {},
    element("code", {}, `${method.toUpperCase()} ${path}`),
    route.description.replaceAll("`", ""),
  );
  const sections = Object.entries(parts).flatMap(([name, part]) =>
    part ? [element("h3", {}, name), part] : [],
  );
  return element("details", { className: "card" }, summary, sections);
}

const routes = Object.entries(api.paths).flatMap(([path, own]) =>
  Object.entries(own).map(([method, route]) => [method, path, route]),
);
for (const [topic, own] of Map.groupBy(routes, ([, , route]) => route.tags[0])) {
  byId("routes").append(element("h2", {}, topic), ...own.map(routeOf));
}
const failures = Object.entries(routes[0][2].responses).filter(([status]) => status !== "200");
byId("routes").append(
  element("h2", {}, "Failures"),
  element(
    "ul",
    {},
    failures.map(([status, { description }]) =>
      element("li", {}, element("code", {}, status), ` ${description}`),
    ),
  ),
);
