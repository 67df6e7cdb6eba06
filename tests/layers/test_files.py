"""Files as people save them, files that are no layer, and the limits."""

import json

import pytest

from benchouse_pipeline.errors import BadInput
from benchouse_pipeline.gateway.limits import QueryError
from benchouse_pipeline.layers import files, models, neutral
from benchouse_pipeline.layers.export import export_layer
from benchouse_pipeline.layers.formats import FORMATS, find_format
from benchouse_pipeline.layers.measuring import compile_layer
from benchouse_pipeline.layers.neutral import Unreadable
from benchouse_pipeline.layers.views import Views
from tests.support.layers import TOY, write_files

GOOD = "cubes:\n- {name: o, sql_table: shopify.order, measures: [{name: count, type: count}]}\n"


@pytest.mark.parametrize("name", FORMATS)
def test_windows_line_ends_and_a_byte_order_mark_change_nothing(read, name):
    clean = FORMATS[name].write(TOY).files
    saved = {path: ("\ufeff" + text.replace("\n", "\r\n")).encode() for path, text in clean.items()}
    assert read(name, saved) == read(name, clean)


BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        ("cubes: [", "it is not YAML: line 2"),
        ("# Größe".encode("latin-1"), "save it as UTF-8"),
        ("cubes: \x00", "control characters"),
        ("[" * 50 + "]" * 50, "limit of 40 levels"),
        (BOMB, "500,000 values"),
        ("cubes: &a [*a]", "contains itself"),
        ("#" * (files.MAX_FILE_BYTES + 1), "larger than the limit"),
        ("cubes: [just text]", "each with a name"),
        ("cubes: [{name: p, sql_table: t, measures: {a: 1}}]", "each with a name"),
        ("cubes: [{name: p, sql_table: t, measures: [{name: m, type: sum, sql: x, filters: 5}]}]", "wrong shape"),
        ("cubes: [{name: p}]", "sql is missing"),
        ("cubes: [{name: p, extends: p}]", "extends it in turn"),
        (GOOD, "defined twice"),
    ],
    ids=range(13),
)
def test_a_bad_file_is_listed_beside_a_good_one(read, content, reason):
    layer = read("cube", {"a.yml": GOOD, "b.yml": content})
    assert [each.id for each in layer.fields.values()] == ["metric:o.count"]
    [found] = layer.unreadable.values()
    assert reason in found


@pytest.mark.parametrize(
    "text", ['view: a { label: "x', "view: a {}\n}\nview: b {}", "view: a {" * 500, "view: +nothing {}"]
)
def test_bad_lookml_is_listed(read, text):
    layer = read("lookml", {"a.lkml": "view: o { measure: count { type: count } }", "b.lkml": text})
    assert (len(layer.fields), len(layer.unreadable)) == (1, 1)


def test_a_link_is_not_followed(tmp_path):
    write_files(tmp_path, {"outside.yml": GOOD, "layer/README.md": ""})
    (tmp_path / "layer" / "a.yml").symlink_to(tmp_path / "outside.yml")
    layer = find_format("cube").read(tmp_path / "layer")
    assert (layer.fields, list(layer.unreadable)) == ({}, ["file:a.yml"])


def test_no_layer_or_too_large_a_one_is_bad_input(read, tmp_path, monkeypatch):
    with pytest.raises(BadInput, match="nothing in it defines a LookML layer"):
        read("LookML", {"a.yml": GOOD})
    with pytest.raises(BadInput, match="no such file or folder"):
        find_format("cube").read(tmp_path / "nothing")
    with pytest.raises(BadInput, match="did you mean 'lookml'"):
        find_format("looker")
    monkeypatch.setattr(neutral, "MAX_DEFINITIONS", 1)
    with pytest.raises(BadInput, match="limit of 1 definitions"):
        read("cube", {"a.yml": GOOD, "b.yml": GOOD.replace("name: o", "name: p")})
    monkeypatch.setattr(files, "MAX_FILES", 1)
    with pytest.raises(BadInput, match="limit of 1 files"):
        read("cube", {"a.yml": GOOD, "b.yml": ""})


def test_references_that_double_at_each_step_are_refused(read):
    steps = "".join(f"dimension: d{n + 1} {{ sql: ${{d{n}}} + ${{d{n}}} ;; }}\n" for n in range(45))
    measured = compile_layer(read("lookml", {"a.lkml": f"view: v {{ dimension: d0 {{}} {steps} }}"}))
    assert "dimension:v.d5" in measured.dimensions
    assert "passes the limit" in measured.layer.unreadable["dimension:v.d45"]


def test_jinja_reaches_neither_python_nor_the_environment_and_is_stopped(monkeypatch):
    monkeypatch.setenv("SECRET", "kept")
    monkeypatch.setattr(models, "RENDER_SECONDS", 2)
    templates = {
        "python": "{{ ref.__globals__ }}",
        "environment": "{{ env_var('SECRET') }}",
        "memory": "{{ 'x' * 10 ** 10 }}",
        "endless": "{% for a in range(99999) %}{% for b in range(99999) %}{% endfor %}{% endfor %}",
        "default": "{{ env_var('SECRET', 'none') }} {{ twice(2) + 1 }}",
    }
    macros = [
        "{% macro twice(x) %}{{ return(times(x, 2)) }}{% endmacro %}",
        "{% macro times(a, b) %}{% do return(a * b) %}{% endmacro %}",
    ]
    rendered = models.render(templates, {"macros": macros})
    assert rendered.pop("default") == "none 5"
    assert all(isinstance(each, Unreadable) for each in rendered.values())
    assert "unsafe" in str(rendered["python"])


def test_views_are_inlined_around_steps_of_the_same_name(prober):
    views = Views(
        {
            ("mine", "o"): 'with o as (select id from raw.shopify."order") select * from o where id < 5004',
            ("", "order"): "with o as (select * from o) select id + 1 as id from o",
            ("", "a"): "from b",
            ("", "b"): "from a",
        }
    )
    sql = 'with top as (from other."order") select id, (select count(*) from shopify."order") from top order by id desc'
    assert prober.rows(0, views.inline(sql)) == [[5004, 60], [5003, 60], [5002, 60]]
    with pytest.raises(Unreadable, match="reads itself"):
        views.inline("from a")


def test_an_export_records_what_it_leaves_out_and_replaces_no_file(tmp_path):
    for _ in range(2):
        export_layer(TOY, "cube", tmp_path)
    atoms = json.loads((tmp_path / "atoms.json").read_text())["atoms"]
    assert [atom["name"] for atom in atoms if atom["left_out"]] == ["unit_price"]
    readme = (tmp_path / "README.md").read_text()
    assert ("`metric:unit_price`: Its parts" in readme, "Keep it private" in readme) == (True, True)
    before = sorted(tmp_path.rglob("*"))
    for out in (tmp_path, tmp_path / "README.md"):
        with pytest.raises(BadInput, match="choose an empty folder"):
            export_layer(TOY, "lookml", out)
    assert (sorted(tmp_path.rglob("*")), (tmp_path / "README.md").read_text()) == (before, readme)


@pytest.mark.integration
def test_the_engine_gives_one_select_and_renders_no_jinja_of_a_user_s(tmp_path, prober):
    from benchouse_pipeline.layers.metric_engine import open_engine

    export_layer(TOY, "metricflow", tmp_path)
    engine, where = open_engine(tmp_path), ["{{ TimeDimension('metric_time', 'day') }} = '2026-01-01'"]
    # Orders 2 to 6 are those of that day in the shop's time zone, and 2 and 5 go to Japan.
    sql = engine.sql(["net_sales"], ["orders__country"], where, ["-net_sales"], limit=2)
    assert prober.rows(0, sql) == [["Canada", 9.5], ["Japan", 7.5]]
    with pytest.raises(QueryError, match="net_sales"):
        engine.sql(["net_sale"])
    with pytest.raises(QueryError, match="only to name a field"):
        engine.sql(["net_sales"], where=["{{ 9 ** 9 }} > 1"])
    path = tmp_path / "models" / "marts" / "orders.yml"
    path.write_text(path.read_text().replace("= true", "= {{ 1 > 0 }}"))
    with pytest.raises(BadInput, match="only to name a field"):
        open_engine(tmp_path)
