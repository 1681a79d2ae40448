// The views of texts and documents.
import { call } from "./api.js";
import { address, area, choice, conceptLink, form, h, joined, link, notes, parts, section, table } from "./dom.js";
import { drawing } from "./graph.js";

const MEASURES = ["hybrid", "embedding", "tfidf", "alignment", "kashirin"];
const MOST_DRAWN = 150;
const MOST_LISTED = 2000;

// The server counts code points, which a string's own indexes don't.
function marked(result, side) {
  const characters = [...result[side].trim()];
  const pairs = [...result.opposites.map((pair) => [pair, "≠"]), ...result.aligned.map((pair, place) => [pair, place + 1])];
  const pieces = [];
  let done = 0;
  for (const [pair, sign] of pairs.sort(([one], [other]) => one[`${side}_start`] - other[`${side}_start`])) {
    const start = pair[`${side}_start`];
    if (start < done) continue;
    const mark = h("mark", { class: sign === "≠" && "opposite", title: `${pair.a} / ${pair.b}` }, pair[side], h("sup", {}, sign));
    pieces.push(characters.slice(done, start).join(""), mark);
    done = start + [...pair[side]].length;
  }
  return h("p", { class: "marked" }, pieces, characters.slice(done).join(""));
}

export async function* texts({ a, b, measure }) {
  yield form("texts", "Compare", area("First text", "a", a), area("Second text", "b", b), choice("Measure", "measure", MEASURES, measure));
  if (!a || !b) return;
  const result = await call("compare", {}, { a, b, measure });
  const ancestor = ({ ancestor }) => ancestor && conceptLink(ancestor.id, ancestor.label, result.source);
  const aligned = result.aligned.map((pair, place) => [place + 1, pair.a, pair.b, pair.score.toFixed(2), ancestor(pair)]);
  const differences = [
    ...result.opposites.map((pair) => ["opposites", pair.a, pair.b]),
    ...result.differences.map((one) => [one.kind, one.a.join(", "), one.b.join(", ")]),
  ];
  yield [
    h("h1", {}, `${result.measure} = ${result.score.toFixed(4)}`),
    h("div", { class: "columns" },
      marked(result, "a"), marked(result, "b"),
      section("Aligned words", table(["", "First", "Second", "Score", "Both are"], aligned)),
      h("div", {}, parts(result.parts), differences.length > 0 && section("Differences", table(["", "First", "Second"], differences)))),
    notes(result.notes),
  ];
}

export async function* documents({ collection, show = "hierarchy", id }) {
  const names = (await call("docs/collections")).map(({ name }) => name);
  if (!names.length) return yield h("p", {}, "There are no documents yet. Run: ontokin docs add PATH --collection NAME");
  collection ??= names[0];
  yield form("documents", "Show", choice("Collection", "collection", names, collection), choice("View", "show", ["hierarchy", "stories"], show));
  const place = (one) => ({ collection, id: one.id });
  const named = (one) => link(one.title || one.id, "documents", place(one));
  if (id) {
    const related = await call("docs/related", { id, collection });
    const row = (one) => [one.score.toFixed(3), named(one), one.terms.join(", "), one.concepts.map(({ label }) => label).join(", ")];
    yield section(`Related to ${id}`, table(["Score", "Document", "Shared words", "Shared concepts"], related.map(row)));
  } else if (show === "stories") {
    const stories = (await call("docs/stories", { collection })).filter((story) => story.documents.length > 1);
    const row = (story) => [story.documents.length, story.title, joined(story.documents.map((member) => named({ id: member })))];
    yield section("Stories", stories.length ? table(["Articles", "Title", "Documents"], stories.slice(0, MOST_LISTED).map(row)) : "No two documents report one event.");
  } else {
    const readings = await call("docs/hierarchy", { collection });
    const drawn = readings.slice(0, MOST_DRAWN);
    const nodes = drawn.map((one) => ({
      id: one.id, label: one.title || one.id, detail: one.terms.join(", "), stressed: !one.parent, href: address("documents", place(one)),
    }));
    const edges = drawn.filter(({ parent }) => parent).map((one) => [one.parent, one.id]);
    const first = (most) => (readings.length > most ? ` (the first ${most} of ${readings.length.toLocaleString()})` : "");
    yield [
      drawn.length > 0 && section(`Hierarchy${first(MOST_DRAWN)}`, drawing("Hierarchy", nodes, edges, "LR")),
      section(`Reading order${first(MOST_LISTED)}`, h("ol", {}, readings.slice(0, MOST_LISTED).map((one) => h("li", {}, named(one))))),
    ];
  }
}
