// The Form page: a record of any template, new or stored.

import { ask } from "./client.js";
import { fill, h } from "./dom.js";
import { Fields } from "./form-fields.js";
import {
  address,
  button,
  card,
  counted,
  empty,
  failure,
  heading,
  labelled,
  load,
  main,
  parameters,
  templatesWith,
} from "./page.js";

const RECORD = "id revision study values { field value position term { id } }";
const OPEN = `query ($template: ID!, $id: ID!, $stored: Boolean!) {
  template(id: $template) { id fields { name multiple constraints { required } } }
  record(template: $template, id: $id) @include(if: $stored) { ${RECORD} }
}`;
const EXISTS = "query ($template: ID!, $id: ID!) { record(template: $template, id: $id) { id } }";
const SAVE = `mutation ($template: ID!, $id: ID, $study: String, $values: [FieldValueInput!]!, $since: Int) {
  saveRecord(template: $template, id: $id, study: $study, values: $values, unchangedSince: $since) {
    record { ${RECORD} }
  }
}`;

let unsaved = false;
addEventListener("beforeunload", (event) => unsaved && event.preventDefault());

load(main, async () => {
  const templates = await templatesWith();
  const top = heading(
    "Fill in a record",
    "Suggestions come from the stored records, and change with each value you give.",
  );
  if (!templates.length) {
    return [
      top,
      card(null, empty("There are no templates yet. Load some records:", "kgrec load records FILE --template NAME")),
    ];
  }
  const template = parameters.template ?? templates[0].id;
  const region = load(h("div"), async () => {
    const id = parameters.record ?? "";
    const opened = await ask(OPEN, { template, id, stored: Boolean(id) });
    if (!opened.template) throw new Error(`There is no template “${template}”.`);
    if (id && !opened.record) throw new Error(`There is no record “${id}” in ${template}.`);
    return recordForm(opened.template, opened.record);
  });
  return [top, h("div.beside", {}, region, sidebar(templates, template))];
});

function sidebar(templates, template) {
  const link = ({ id, recordCount }) =>
    h(
      "a",
      { href: address("", { template: id }), "aria-current": String(id === template) },
      h("span", {}, id),
      h("small.muted", {}, counted(recordCount, "record")),
    );
  const finder = h(
    "form.row.bottom",
    { action: "./" },
    h("input", { type: "hidden", name: "template", value: template }),
    labelled("Open a record", h("input.input", { name: "record", placeholder: "Its ID", required: true })),
    h("button.button", {}, "Open"),
  );
  return h(
    "aside.stack",
    {},
    card("Templates", h("nav.menu", { "aria-label": "Templates" }, templates.map(link))),
    card(null, finder),
  );
}

function recordForm({ id: template, fields: definitions }, record) {
  const title = h("strong", { id: "record-title" });
  const outcome = h("div", { role: "status" });
  const id = h("input.input", { placeholder: "Generated if left empty", autocomplete: "off" });
  const study = h("input.input", {
    placeholder: "Optional",
    value: record?.study,
    onchange: () => fields.share("study", study.value.trim()),
  });
  const fields = new Fields(template, definitions, record?.values ?? []);
  const another = button("New record", () => location.assign(address("", { template })), "plain");
  let saving = false;

  function showRecord() {
    title.textContent = record ? `Record in ${template}` : `New record in ${template}`;
    id.value = record?.id ?? "";
    id.readOnly = Boolean(record);
    another.hidden = !record;
    fields.share("record", id.value);
    fields.share("study", study.value.trim());
  }

  async function save() {
    const variables = { template, id: record?.id ?? (id.value.trim() || null), study: study.value.trim() || null };
    const values = fields.values;
    if (!values.length) throw new Error("Fill in a field first.");
    if (!record && variables.id && (await ask(EXISTS, variables)).record) {
      throw new Error(`There is a record “${variables.id}” already. Choose another ID, or open that one.`);
    }
    record = (await ask(SAVE, { ...variables, values, since: record?.revision })).saveRecord.record;
    unsaved = JSON.stringify(values) !== JSON.stringify(fields.values);
    history.replaceState(null, "", address("", { template, record: record.id }));
    showRecord();
  }

  async function submit(event) {
    event.preventDefault();
    if (saving) return;
    saving = true;
    fill(outcome, h("p.loading", {}, "Saving…"));
    try {
      await save();
      fill(outcome, h("p.notice.success", {}, `Saved as ${record.id}.`));
    } catch (error) {
      const stored = h("a", { href: location.href, target: "_blank" }, "See the stored record");
      fill(outcome, failure(error, error.code === "CONFLICT" && stored));
    }
    saving = false;
  }

  function edited() {
    unsaved = true;
    fill(outcome);
  }

  showRecord();
  return h(
    "form.card.stack",
    { onsubmit: submit, oninput: edited, "aria-labelledby": title.id },
    h("div.columns.identity", {}, labelled("Record ID", id), labelled("Study", study)),
    fields.element,
    h("div.row.actions", {}, title, outcome, h("button.button.primary", {}, "Save record"), another),
  );
}
