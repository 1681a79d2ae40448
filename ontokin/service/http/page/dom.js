// Building elements. Text only ever becomes a text node, so labels and documents can't become markup.

const SVG_TAGS = new Set(["svg", "rect", "text", "polyline", "g"]);

export function h(tag, attributes = {}, ...children) {
  const inSvg = SVG_TAGS.has(tag) || tag.startsWith("svg:");
  const element = inSvg
    ? document.createElementNS("http://www.w3.org/2000/svg", tag.replace("svg:", ""))
    : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value !== undefined && value !== null && value !== false) element.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) if (child || child === 0) element.append(child);
  return element;
}

export function query(parameters) {
  return new URLSearchParams(Object.entries(parameters).filter(([, value]) => value));
}

export const address = (view, parameters) => `#/${view}?${query(parameters)}`;
export const link = (text, view, parameters) => h("a", { href: address(view, parameters) }, text);
export const conceptLink = (id, label, source) => link(label || id, "concept", { term: id, source });
export const joined = (items) => items.flatMap((item, place) => (place ? [", ", item] : [item]));
export const section = (title, ...content) => h("section", {}, h("h2", {}, title), content);
export const notes = (texts) => texts.map((text) => h("p", { class: "soft" }, text));

// Submitting goes to the view's address, which makes every result a link that can be shared.
export function form(view, action, ...fields) {
  const submit = (event) => {
    event.preventDefault();
    const target = address(view, Object.fromEntries(new FormData(event.target)));
    if (location.hash === target) dispatchEvent(new Event("hashchange"));
    else location.hash = target;
  };
  const keydown = (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) event.currentTarget.requestSubmit();
  };
  return h("form", { submit, keydown }, fields, h("button", {}, action));
}

export const area = (title, name, value) => h("label", {}, title, h("textarea", { name, rows: 5, required: "" }, value));

export function choice(title, name, options, chosen) {
  const items = options.map((value) => h("option", { value, selected: value === chosen }, value || "any"));
  return h("label", {}, title, h("select", { name }, items));
}

export function table(header, rows) {
  const head = header && h("tr", {}, header.map((name) => h("th", { scope: "col" }, name)));
  const body = rows.map((row) => h("tr", {}, row.map((cell) => h("td", {}, cell))));
  return h("div", { class: "scrolls" }, h("table", {}, head, body));
}

export function parts(values) {
  const row = ([name, value]) => {
    const bar = value >= 0 && value <= 1 && h("meter", { value, "aria-label": name });
    return [name.replaceAll("_", " "), Number.isInteger(value) ? String(value) : value.toFixed(3), bar];
  };
  return section("Parts of the score", table(null, Object.entries(values).map(row)));
}
