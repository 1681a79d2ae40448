// Shows the view that the address names: #/view?parameters.
import { concept, cypher, search, terms } from "./concepts.js";
import { h } from "./dom.js";
import { documents, texts } from "./texts.js";

const VIEWS = new Map(Object.entries({ search, concept, terms, texts, documents, cypher }));
const main = document.querySelector("main");

function tokenForm() {
  const submit = (event) => {
    event.preventDefault();
    sessionStorage.setItem("token", event.target.elements.token.value);
    show();
  };
  const field = h("input", { name: "token", type: "password", required: "" });
  return h("form", { submit }, h("label", {}, "This server needs its token", field), h("button", {}, "Use it"));
}

async function show() {
  const [, name, search_] = location.hash.match(/^#\/(\w+)\??(.*)/) ?? [];
  const view = VIEWS.get(name) ?? search;
  for (const tab of document.querySelectorAll("nav a")) tab.ariaCurrent = tab.hash === `#/${view.name}` ? "page" : null;
  document.title = `ontokin: ${view.name}`;
  // Each showing has its own element, so a slow answer can't land in a later view.
  const waiting = h("p", { class: "soft", role: "status" }, "Working…");
  const content = h("div", {}, waiting);
  main.replaceChildren(content);
  try {
    for await (const part of view(Object.fromEntries(new URLSearchParams(search_)))) waiting.before(h("div", {}, part));
  } catch (error) {
    waiting.before(error.status === 401 ? tokenForm() : h("p", { role: "alert" }, error.message));
  }
  waiting.remove();
  if (content.isConnected && !content.contains(document.activeElement)) {
    (content.querySelector("input:invalid, textarea:invalid") ?? main).focus({ preventScroll: true });
  }
}

addEventListener("hashchange", show);
show();
