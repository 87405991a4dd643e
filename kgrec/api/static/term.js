// One term: what it means, where it stands, which records use it and what it occurs with.

import { ask } from "./client.js";
import { h } from "./dom.js";
import {
  PAGE,
  TERM,
  address,
  all,
  card,
  counted,
  empty,
  heading,
  labelled,
  load,
  paged,
  select,
  table,
  termLine,
  termLink,
} from "./page.js";

const CHILDREN = `children(relations: [IS_A, PART_OF], first: 25, after: $after) {
  nodes { ${TERM} parents { id } } ${PAGE}
}`;
const DESCRIBE = `query ($id: ID!, $after: String) {
  term(id: $id) {
    ${TERM} iri definition obsolete xrefs synonyms { text scope } replacedBy { ${TERM} }
    parents { ${TERM} } wholes: parents(relations: [PART_OF]) { ${TERM} }
    ancestors { ${TERM} parents { id } } ${CHILDREN}
  }
}`;
const MORE_CHILDREN = `query ($id: ID!, $after: String) { term(id: $id) { ${CHILDREN} } }`;
const USAGE = "query ($id: ID!) { termUsage(term: $id) { template field recordCount } }";
const RECORDS = `query ($template: ID!, $field: String!, $id: ID!, $after: String) {
  records(template: $template, where: [{field: $field, term: $id}], first: 10, after: $after) {
    nodes { id study values { field value } } ${PAGE}
  }
}`;
const COOCCURRENCES = `query ($id: ID!, $corpus: ID!) {
  cooccurrences(term: $id, corpus: $corpus, limit: 10) { term { ${TERM} } documents logOdds }
}`;

export async function termPage(id) {
  const { term } = await ask(DESCRIBE, { id });
  const back = h("a.back", { href: address("terms") }, "← Search terms");
  if (!term) return [back, heading("No such term", `No loaded ontology has “${id}”.`)];
  document.title = `${term.label ?? term.id} · kgrec`;
  const usage = load(h("div.columns.wide"), async () => {
    const { termUsage } = await ask(USAGE, { id });
    const company = load(h("div.stack"), () => cooccurrences(id, termUsage));
    return [card("Records", records(id, termUsage)), card("Occurs with", company)];
  });
  return [
    back,
    h(
      "header.heading",
      {},
      h("h1", {}, term.label ?? term.id, " ", h("span.chip", {}, term.id)),
      h("p", {}, term.definition),
    ),
    term.obsolete &&
      h(
        "p.notice.warning",
        {},
        "This term is obsolete.",
        term.replacedBy.map((each) => h("span", {}, "Use ", termLine(each))),
      ),
    h(
      "div.stack",
      {},
      h("div.columns.wide", {}, card("Hierarchy", hierarchy(term)), card("Details", details(term))),
      usage,
    ),
  ];
}

function facts(entries) {
  const given = Object.entries(entries).filter(([, values]) => values.length);
  const fact = ([name, values]) => [
    h("dt", {}, name),
    h(
      "dd",
      {},
      values.map((value, place) => [place > 0 && ", ", value]),
    ),
  ];
  return given.length > 0 && h("dl", {}, given.map(fact));
}

function details({ ontology, iri, synonyms, xrefs }) {
  const synonym = ({ text, scope }) => [text, scope !== "EXACT" && h("span.muted", {}, ` (${scope.toLowerCase()})`)];
  return facts({
    Ontology: ontology ? [ontology] : [],
    IRI: [iri],
    Synonyms: synonyms.map(synonym),
    "See also": xrefs,
  });
}

/** One path from a root, the term's other parents, and its children. */
function hierarchy(term) {
  const ancestors = new Map(term.ancestors.map((each) => [each.id, each]));
  const path = [];
  for (let above = term; (above = ancestors.get(above.parents[0]?.id)); ancestors.delete(above.id)) path.push(above);
  const child = (each) =>
    h("li", {}, termLink(each), !each.parents.some(({ id }) => id === term.id) && h("span.muted", {}, " (part)"));
  const children = h("ul");
  const after = async (after) => (await ask(MORE_CHILDREN, { id: term.id, after })).term.children;
  const more = paged(children, term.children, after, child);
  const own = h("li", {}, h("strong", { "aria-current": "true" }, term.label ?? term.id), children, more);
  const tree = path.reduce((below, above) => h("li", {}, termLink(above), h("ul", {}, below)), own);
  const others = facts({ "Also a": term.parents.slice(1).map(termLink), "Part of": term.wholes.map(termLink) });
  return [h("ul.tree", {}, tree), others];
}

/** A choice of `sources` above what `render` shows of the chosen one. */
function chooser(label, sources, name, render) {
  const region = h("div.stack");
  const show = (place) => load(region, () => render(sources[place]));
  return [
    labelled(
      label,
      select(
        sources.map((source, place) => [place, name(source)]),
        0,
        show,
      ),
    ),
    show(0),
  ];
}

function records(id, usage) {
  if (!usage.length) return empty("No record has this term, or one below it.");
  const name = ({ template, field, recordCount }) => `${field} in ${template}: ${counted(recordCount, "record")}`;
  return chooser("With this term or one below it", usage, name, async ({ template, field }) => {
    const after = async (after) => (await ask(RECORDS, { template, field, id, after })).records;
    const row = (record) =>
      h(
        "tr",
        {},
        h("td", {}, h("a", { href: address("", { template, record: record.id }) }, record.id)),
        h("td", {}, record.study),
        h(
          "td",
          {},
          record.values
            .filter((value) => value.field === field)
            .map(({ value }) => value)
            .join(", "),
        ),
      );
    const body = h("tbody");
    return [table(["Record", "Study", field], body), paged(body, await after(null), after, row)];
  });
}

async function cooccurrences(id, usage) {
  const corpora = await all("corpora", "id");
  const ofRecords = (name) => ({ name, corpus: `template/${name}`, unit: "Records" });
  const sources = [
    ...[...new Set(usage.map(({ template }) => template))].map(ofRecords),
    ...corpora.map(({ id: name }) => ({ name, corpus: name, unit: "Documents" })),
  ];
  if (!sources.length) return empty("No record or document has this term.");
  return chooser(
    "In",
    sources,
    ({ name, unit }) => `${unit} of ${name}`,
    async ({ corpus, unit }) => {
      const found = (await ask(COOCCURRENCES, { id, corpus })).cooccurrences;
      const row = ({ term, documents, logOdds }) =>
        h(
          "tr",
          {},
          h("td", {}, termLine(term)),
          h("td", {}, documents.toLocaleString("en")),
          h("td", {}, logOdds.toFixed(2)),
        );
      return found.length
        ? table(["Term", unit, "Log-odds"], h("tbody", {}, found.map(row)))
        : empty("Nothing occurs with it twice here.");
    },
  );
}
