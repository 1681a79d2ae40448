// The views of concepts. Each yields its form at once, and then its result.
import { call, sourceNames } from "./api.js";
import { address, area, choice, conceptLink, form, h, joined, link, notes, parts, section, table } from "./dom.js";
import { drawing } from "./graph.js";

const MEASURES = ["hybrid", "wup", "path", "lch", "hso", "resnik", "lin", "jcn", "jaccard", "semspace", "embedding"];
const CHILDREN_DRAWN = 8;

function termField(title, name, value) {
  const options = h("datalist", { id: `${name}-options` });
  let timer;
  const complete = async (field) => {
    const text = field.value;
    const found = await call("search", { text, source: field.form.elements.source.value }).catch(() => []);
    const labels = new Set(found.map((match) => match.label));
    if (field.value === text) options.replaceChildren(...[...labels].map((label) => h("option", { value: label })));
  };
  const input = ({ target }) => {
    clearTimeout(timer);
    if (target.value.trim().length > 1) timer = setTimeout(complete, 150, target);
  };
  return h("label", {}, title, h("input", { name, value, input, list: options.id, required: "", autocomplete: "off" }), options);
}

const node = ({ id, label, number }, source, stressed) =>
  ({ id, label: label ?? id, detail: number?.replace(/^.{4,}(.{30})$/, "…$1"), stressed, href: address("concept", { term: id, source }) });

export async function* search({ text, source }) {
  yield form("search", "Search", termField("Term", "text", text), choice("Source", "source", await sourceNames(), source));
  if (!text) {
    const row = (one) => [link(one.name, "concept", { source: one.name }), one.concepts.toLocaleString()];
    const sources = await call("sources");
    yield section("Sources", sources.length ? table(["Name", "Concepts"], sources.map(row)) : "None yet. Run: ontokin import FILE");
    return;
  }
  const found = await call("search", { text, source, k: 50 });
  const rows = found.map((match) => [conceptLink(match.id, match.label, match.source), h("code", {}, match.id), match.source]);
  yield section("Concepts", rows.length ? table(["Label", "Id", "Source"], rows) : "Nothing found.");
}

export async function* concept({ term, source }) {
  if (!term) {
    const roots = await call("tree", { source, depth: "0" });
    roots.sort((one, other) => other.hidden - one.hidden);
    yield section(`Roots of ${source}`, joined(roots.slice(0, 500).map((root) => conceptLink(root.id, root.label, source))));
    return;
  }
  const found = await call("concept", { term, source });
  const [, ...children] = await call("tree", { term: found.id, source: found.source, depth: 1 });
  const parents = found.relations.filter(({ type }) => type === "IS_A").map(({ target, label }) => ({ id: target, label }));
  const drawn = children.slice(0, CHILDREN_DRAWN);
  const related = Map.groupBy(found.relations, (relation) => relation.type);
  const links = (terms) => joined(terms.map((one) => conceptLink(one.id ?? one.target, one.label, found.source)));
  const facts = [
    ["Id", h("code", {}, found.id)],
    ["Synonyms", found.synonyms.join(", ")],
    ["Numbers", joined(found.addresses.slice(0, 12).map((number) => h("code", {}, number)))],
    ["Composite", found.composite ?? ""],
    ...[...related].map(([type, relations]) => [type, links(relations)]),
    ["Children", links(children.slice(0, 500))],
    ["Other senses", joined(found.other_senses.map(({ id }) => conceptLink(id, id, found.source)))],
  ];
  yield [
    h("h1", {}, found.label, found.obsolete && " (obsolete)"),
    h("p", {}, found.definition, " ", link("Compare it", "terms", { a: found.id, source: found.source })),
    notes(found.notes),
    drawing(
      "Parents and children",
      [...parents, ...drawn].map((one) => node(one, found.source)).concat(node(found, found.source, true)),
      [...parents.map(({ id }) => [id, found.id]), ...drawn.map(({ id }) => [found.id, id])],
      "LR",
    ),
    section("Facts", table(null, facts.filter(([, value]) => value.length !== 0))),
  ];
}

export async function* terms({ a, b, measure, source }) {
  yield form("terms", "Compare", termField("First term", "a", a), termField("Second term", "b", b),
    choice("Measure", "measure", MEASURES, measure), choice("Source", "source", await sourceNames(), source));
  if (!a || !b) return;
  const result = await call("similarity", { a, b, measure, source });
  const { path } = result;
  const top = path.findIndex(({ id }) => id === result.ancestor?.id);
  const edges = path.slice(1).map(({ id }, place) => (place < top ? [id, path[place].id] : [path[place].id, id]));
  const nodes = path.map((term, place) => node(term, result.source, [0, top, path.length - 1].includes(place)));
  const sense = (term) => h("p", {}, conceptLink(term.id, term.label, result.source), term.definition && `: ${term.definition}`);
  const title = result.ancestor ? `Paths to the common ancestor, ${result.ancestor.label}` : "Path";
  yield [
    h("h1", {}, `${result.measure} = ${result.score.toFixed(4)}`),
    h("div", { class: "columns" },
      h("div", {}, path.length > 0 && section(title, drawing(title, nodes, edges)), section("Senses", sense(result.a), sense(result.b))),
      h("div", {}, parts(result.parts), notes(result.notes))),
  ];
}

export async function* cypher({ query }) {
  const example = "MATCH (c:Concept) RETURN c.id, c.label, c.number LIMIT 10";
  yield form("cypher", "Run", area("A query that reads", "query", query ?? example));
  if (!query) return;
  const { columns, rows, cut } = await call("cypher", {}, { query });
  const shown = (value) => (typeof value === "string" ? value : JSON.stringify(value));
  const click = async () => {
    const file = await call("cypher", { format: "csv" }, { query });
    h("a", { href: URL.createObjectURL(file), download: "rows.csv" }).click();
  };
  yield section(`${rows.length.toLocaleString()} rows${cut ? ", cut at the limit" : ""}`,
    table(columns, rows.map((row) => columns.map((column) => shown(row[column])))),
    !cut && h("p", {}, h("button", { click }, "Save as CSV")));
}
