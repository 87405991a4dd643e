import json
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kgrec.formats.cedar import read_template
from kgrec.model.errors import InvalidFile
from kgrec.model.identifiers import check_name
from kgrec.model.records import Binding, Constraints, FieldValue, Option

CORE = "https://schema.metadatacenter.org/core/"
LIVER = "http://purl.obolibrary.org/obo/UBERON_0002107"


def field(input_type="textfield", ui=(), **rules):
    return {
        "@type": f"{CORE}TemplateField",
        "_ui": {"inputType": input_type, **dict(ui)},
        "_valueConstraints": rules,
    }


def element(**properties):
    return {"@type": f"{CORE}TemplateElement", "_ui": {"order": list(properties)}, "properties": properties}


def repeat(node, **counts):
    return {"type": "array", "items": node, **counts}


@pytest.fixture(scope="module")
def load(tmp_path_factory):
    path = tmp_path_factory.mktemp("cedar") / "template.json"

    def load(**properties):
        root = element(**properties) | {"@type": f"{CORE}Template", "schema:name": "Café visits (v1.0)"}
        path.write_text(json.dumps(root))
        template, warnings = read_template(path)
        return template, " ".join(warnings)

    return load


def test_fields_have_dotted_paths_and_repeat_with_their_element(load):
    template, warnings = load(
        note={"@type": f"{CORE}StaticTemplateField"},
        donor=element(age=field()),
        visit=repeat(element(drug=element(name=field())), minItems=1),
        topic=repeat(field(), maxItems=3),
        colours=field("checkbox"),
        extra=repeat(field("attribute-value")),
    )
    assert (template.name, warnings) == ("cafe-visits-v1.0", "")
    assert [(field.name, field.multiple) for field in template.fields] == [
        ("donor.age", False),
        ("visit.drug.name", True),
        ("topic", True),
        ("colours", True),
        ("extra.name", True),
        ("extra.value", True),
    ]
    assert template.field("topic").constraints.max_count == 3


def test_value_constraints_become_bindings_and_constraints(load):
    template, _ = load(
        site=field(
            ontologies=[{"acronym": "BTO"}],
            branches=[{"uri": LIVER}],
            classes=[{"uri": LIVER, "prefLabel": "liver"}, {"uri": "urn:gone", "prefLabel": "gone"}],
            literals=[{"label": "other"}],
            actions=[{"action": "delete", "termUri": "urn:gone"}],
        ),
        age=field("numeric", requiredValue=True, numberType="xsd:int", minValue=0, maxValue=120),
        code=field(minLength=2, maxLength=4, regex="^A"),
    )
    site, age, code = template.fields
    assert site.binding == Binding(("bto",), (LIVER,), (Option("other"), Option("liver", LIVER)))
    assert age.constraints == Constraints(required=True, datatype="int", minimum=0, maximum=120)
    assert code.constraints == Constraints(min_length=2, max_length=4, pattern="^A")


def test_what_cannot_be_enforced_is_said_and_refuses_nothing_valid(load):
    template, warnings = load(
        unit=field(valueSets=[{"name": "Units"}], literals=[{"label": "other"}]),
        code=field(regex="^(?!x)"),
        visit=repeat(element(day=field(requiredValue=True)), minItems=0),
    )
    assert not template.field("unit").binding
    assert not template.field("visit.day").constraints.required
    assert template.field("code").constraints == Constraints()
    assert "RE2" in warnings
    assert "Units live in BioPortal" in warnings
    assert "'visit.day'" in warnings


def test_recommendations_are_on_unless_the_author_chose(load):
    def switches(*values):
        uis = [{} if value is None else {"valueRecommendationEnabled": value} for value in values]
        template, _ = load(**{f"f{n}": field(ui=ui) for n, ui in enumerate(uis)})
        return [field.recommended for field in template.fields]

    assert switches(None, None) == [True, True]
    assert switches(None, False) == [True, False]
    assert switches(None, True) == [False, True]


anything = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text("a1", max_size=2),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(st.sampled_from(["uri", "label", "acronym", "action", "@value", "@id", "a"]), inner)
    ),
    max_leaves=4,
)
RULES = "ontologies branches classes literals valueSets actions numberType minValue maxLength regex"


@settings(max_examples=200)
@given(st.dictionaries(st.sampled_from(RULES.split()), anything, max_size=2), anything)
def test_any_shape_gives_a_template_or_an_invalid_file(load, rules, slot):
    with suppress(InvalidFile):
        assert load(a=field(**rules))[0].field("a")
    with suppress(InvalidFile):
        assert load(a=field(), b=repeat(slot, maxItems=slot))[0].field("a")


@given(anything)
def test_any_instance_gives_text(read, node):
    [row] = read(json.dumps({"@context": {}, "a": node, "b": ["a"]}), "a.json").rows
    assert all(isinstance(value.value, str) for value in row.values)


def test_an_instance_keeps_the_order_and_pairing_of_repeats(read):
    instance = {
        "@context": {},
        "@id": "urn:visit:1",
        "schema:name": "not a field",
        "visit": [
            {"@id": "urn:e:1", "site": {"@value": None}, "drug": [{"@value": "b"}, {"@value": "a"}]},
            {"site": {"@id": LIVER, "rdfs:label": "liver"}, "drug": [{"@value": "b"}]},
        ],
        "organ": {"@id": LIVER},
        "protocol": {"@id": "https://example.org/p"},
        "extra": ["dose"],
        "dose": {"@value": "1.50"},
    }
    [row] = read(json.dumps(instance, indent=1), "a.jsonld").rows
    assert row.id == "urn:visit:1"
    assert row.values == (
        FieldValue("visit.drug", "b", None, (0, 0)),
        FieldValue("visit.drug", "a", None, (0, 1)),
        FieldValue("visit.site", "liver", LIVER, (1,)),
        FieldValue("visit.drug", "b", None, (1, 0)),
        FieldValue("organ", "", LIVER),
        FieldValue("protocol", "https://example.org/p"),
        FieldValue("extra.name", "dose", None, (0,)),
        FieldValue("extra.value", "1.50", None, (0,)),
    )


def test_each_real_instance_has_its_templates_fields(read, data):
    folder = data / "records" / "cedar"
    templates = {path.name: read_template(path)[0] for path in folder.glob("*emplate.json")}
    assert len(templates) == 8
    assert all(check_name("a template", template.name) for template in templates.values())
    for path in folder.glob("*instance*"):
        template = templates[path.name.partition("instance")[0] + "template.json"]
        assert sorted(read(path).fields) == sorted(field.name for field in template.fields)


def test_a_file_of_the_other_kind_names_the_right_command(read, data):
    with pytest.raises(InvalidFile, match="kgrec load template"):
        read(data / "records/cedar/nested-element-template.json")
    with pytest.raises(InvalidFile, match="kgrec load records"):
        read_template(data / "records/cedar/nested-element-instance.jsonld")
