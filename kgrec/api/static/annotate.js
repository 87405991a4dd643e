// The Annotate page: descriptors, running text, and the values that await a curator.

import { ask } from "./client.js";
import { decisions } from "./decisions.js";
import { h, percent } from "./dom.js";
import {
  TERM,
  address,
  all,
  button,
  card,
  counted,
  empty,
  heading,
  labelled,
  load,
  main,
  parameters,
  select,
} from "./page.js";
import { unlinked } from "./unlinked.js";

const MATCH = `term { ${TERM} } score evidence relation basis needsReview`;
const ANNOTATE = `query ($texts: [String!]!, $scope: Scope) {
  annotate(texts: $texts, scope: $scope) { text error terms { ${MATCH} } alternatives { ${MATCH} } }
}`;
const MENTIONS = `query ($text: String!, $scope: Scope) {
  mentions(text: $text, scope: $scope) {
    start: startUtf16 end: endUtf16 text negated term { ${TERM} } senses { term { ${TERM} } score }
  }
}`;
const RELATIONS = { CLOSE: "close match", BROAD: "broader term", NARROW: "narrower term", RELATED: "related term" };
const VIEWS = {
  descriptors: {
    title: "Descriptors",
    render: () =>
      pasted(
        "Descriptors, one on each line",
        descriptors,
        "HCC\nfrozen liver tissue\nsmall fingernails\nCD4+ T cells from blood",
      ),
  },
  text: {
    title: "Running text",
    render: () =>
      pasted(
        "An abstract, or any other text",
        runningText,
        "We profiled hepatocytes from 40 patients with hepatocellular carcinoma (HCC). Most had liver cirrhosis and jaundice, " +
          "but no fever. In HCC, macrophages in the liver differed from monocytes in the blood.",
      ),
  },
  unlinked: { title: "Unlinked values", render: unlinked },
};

const view = Object.hasOwn(VIEWS, parameters.view) ? parameters.view : "descriptors";
const tab = ([name, { title }]) =>
  h("a", { href: address("annotate", { view: name }), "aria-current": name === view && "page" }, title);
main.append(
  heading(
    "Annotate",
    "What you accept or reject is stored at once, and steers later answers. Press it again to withdraw it.",
  ),
  h("nav.tabs", { "aria-label": "What to annotate" }, Object.entries(VIEWS).map(tab)),
  load(h("div.stack"), VIEWS[view].render),
);

async function pasted(label, annotate, example) {
  const ontologies = await all("ontologies", "id");
  if (!ontologies.length) return card(null, empty("No ontology is loaded yet. Load one:", "kgrec load ontology FILE"));
  const results = h("div.stack");
  const ontology = select([["", "All"], ...ontologies.map(({ id }) => [id, id])]);
  const onkeydown = (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && form.requestSubmit();
  const text = h("textarea.input", { rows: 5, required: true, autofocus: true, onkeydown });

  function submit(event) {
    event.preventDefault();
    load(results, (signal) => annotate(text.value, ontology.value ? { ontologies: [ontology.value] } : null, signal));
  }

  function tryExample() {
    text.value = example;
    form.requestSubmit();
  }

  const form = h(
    "form.card.stack",
    { onsubmit: submit },
    labelled(label, text),
    h(
      "div.row.bottom",
      {},
      labelled("Ontology", ontology),
      h("button.button.primary", {}, "Find terms"),
      button("Try an example", tryExample, "plain"),
    ),
  );
  return [form, results];
}

/** The text with `render(span, its text)` in place of each span. A span that overlaps an earlier one is skipped. */
function highlighted(text, spans, render) {
  let at = 0;
  const parts = spans
    .toSorted((a, b) => a.start - b.start)
    .map((span) => {
      if (span.start < at) return null;
      const before = text.slice(at, span.start);
      at = span.end;
      return [before, render(span, text.slice(span.start, at))];
    });
  return [parts, text.slice(at)];
}

async function descriptors(pasted, scope, signal) {
  const texts = [
    ...new Set(
      pasted
        .split("\n")
        .map((line) => line.trim())
        .filter(Boolean),
    ),
  ];
  const { annotate } = await ask(ANNOTATE, { texts, scope }, signal);
  const candidate = ({ term, score, relation, basis, needsReview }) => ({
    term,
    predicate: relation,
    curated: basis === "CURATED",
    details: [basis === "CURATED" ? "curated" : percent(score), RELATIONS[relation], needsReview && "needs review"],
  });
  const row = ({ text, error, terms, alternatives }) =>
    h(
      "li.subject",
      {},
      h(
        "span",
        {},
        highlighted(text, evidenceIn(text, terms ?? []), (_, words) => h("mark", {}, words)),
      ),
      error
        ? h("p.notice.error", {}, error)
        : decisions({ text }, terms.map(candidate), { scopes: [scope], others: alternatives.map(candidate) }),
    );
  const matched = annotate.filter(({ terms }) => terms?.length).length;
  return card(`Terms for ${matched} of ${counted(texts.length, "descriptor")}`, h("ol.list", {}, annotate.map(row)));
}

function evidenceIn(text, matches) {
  const span = ({ evidence }) => ({ start: text.indexOf(evidence), end: text.indexOf(evidence) + evidence.length });
  return matches.filter(({ evidence }) => evidence && text.includes(evidence)).map(span);
}

async function runningText(text, scope, signal) {
  const { mentions } = await ask(MENTIONS, { text, scope }, signal);
  if (!mentions.length) return card(null, empty("The text mentions no term."));
  const [marks, rows] = [new Map(), new Map()];
  for (const same of Map.groupBy(mentions, ({ text }) => text).values()) {
    for (const each of same) {
      marks.set(
        each,
        h(`mark${each.negated ? ".negated" : ""}${each.term ? "" : ".ambiguous"}`, { title: each.term?.label }),
      );
    }
    const row = mentionRow(same, scope, (standing) => {
      const rejected = standing.filter(({ verdict, term }) => verdict === "REJECT" || !term);
      for (const each of same)
        marks.get(each).classList.toggle(
          "rejected",
          rejected.some(({ term }) => !term || term.id === each.term?.id),
        );
    });
    row.id = `mention-${rows.size}`;
    rows.set(same[0].text, row);
  }
  const link = (mention, words) => {
    marks.get(mention).append(words);
    return h("a", { href: `#${rows.get(mention.text).id}` }, marks.get(mention));
  };
  const passage = h("p.passage", {}, highlighted(text, mentions, link));
  return card(counted(mentions.length, "mention"), passage, h("ol.list", {}, [...rows.values()]));
}

/** A decision is about a text, so mentions that read the same share a row. */
function mentionRow(mentions, scope, onchange) {
  const { text } = mentions[0];
  const byId = (terms) => [...new Map(terms.map((term) => [term.id, { term }])).values()];
  const sensesOf = ({ senses }) => senses.map(({ term }) => term);
  const meant = byId(mentions.flatMap((each) => each.term ?? sensesOf(each)));
  const others = byId(mentions.flatMap(sensesOf)).filter(({ term }) => !meant.some((each) => each.term.id === term.id));
  const negated = mentions.filter((each) => each.negated).length;
  const notes = [
    mentions.length > 1 && counted(mentions.length, "time"),
    negated && (negated < mentions.length ? `${negated} negated` : "negated"),
    mentions.some(({ term }) => !term) && "ambiguous",
  ];
  return h(
    "li.subject",
    { tabindex: -1 },
    h("span", {}, text, h("small.muted", {}, notes.filter(Boolean).join(" · "))),
    decisions({ text }, meant, { scopes: [scope], others, onchange }),
  );
}
