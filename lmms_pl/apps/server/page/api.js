// The server's routes. A failure becomes an Error whose message can be shown as it is.

import { byId } from "./dom.js";
import { recalled, remember } from "./session.js";

const TRIES_WHEN_BUSY = 20;
let asking = null;

export const get = async (route, query) => (await send("GET", route, { query })).json();
export const remove = async (route, query) => (await send("DELETE", route, { query })).json();
export const post = async (route, json, signal) =>
  (await send("POST", route, { json, signal })).json();

export async function send(method, route, options, tries = TRIES_WHEN_BUSY) {
  const { query, json, signal, body = JSON.stringify(json) } = options;
  const token = recalled("token");
  const headers = { "Content-Type": json ? "application/json" : "application/octet-stream" };
  if (token) headers.Authorization = `Bearer ${token}`;
  const address = query ? `${route}?${new URLSearchParams(query)}` : route;
  const response = await fetch(address, { method, headers, body, signal }).catch((error) => {
    throw signal?.aborted ? error : new Error("The server does not answer. Is it still running?");
  });
  if (response.ok) return response;
  if (response.status === 401) {
    if (token === recalled("token")) await askForToken(token);
    return send(method, route, options, tries);
  }
  if (response.status === 503 && tries) {
    await new Promise((resolve) => setTimeout(resolve, 1000));
    return send(method, route, options, tries - 1);
  }
  const { detail } = await response.json().catch(() => ({}));
  const message = detail ?? `The server failed, with the status ${response.status}.`;
  throw Object.assign(new Error(message), { status: response.status });
}

// Requests that are refused together share one question.
function askForToken(refused) {
  asking ??= new Promise((resolve, reject) => {
    const dialog = byId("token");
    if (refused) byId("token-advice").textContent = "That token was not right. Try again.";
    dialog.returnValue = "";
    dialog.onclose = () => {
      asking = null;
      if (!dialog.returnValue)
        return reject(new Error("This server cannot be used without its token."));
      remember("token", dialog.querySelector("input").value.trim());
      resolve();
    };
    dialog.showModal();
  });
  return asking;
}
