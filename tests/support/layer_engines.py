"""The makers' own compilers, and our own checks where there is none. Each gives an export's metrics as SQL."""

import json
import re
import subprocess

import duckdb
import jsonschema
import lkml
import sqlglot
import yaml
from sqlglot import exp

from benchouse_pipeline.bank.project import DBT_EXECUTABLE
from tests.support.outside_packages import npm_folder

_CUBE = """
const fs = require("fs");
const { prepareCompiler } = require("@cubejs-backend/schema-compiler");
const Query = require("@cubejs-backend/duckdb-driver").DuckDBDriver.dialectClass();
const { files, queries } = JSON.parse(fs.readFileSync(0, "utf8"));
// The native module is a download that only Jinja and the newer planner need.
const compilers = prepareCompiler(
  { localPath: () => ".", dataSchemaFiles: async () => files },
  { standalone: true, nativeInstance: { newJinjaEngine: () => ({}) } },
);
compilers.compiler.compile().then(() => {
  const built = queries.map((query) => new Query(compilers, { ...query, timezone: "UTC" }).buildSqlAndParams());
  console.log(JSON.stringify(built));
});
"""
_LIGHTDASH = """
const common = require("@lightdash/common");
const models = JSON.parse(require("fs").readFileSync(0, "utf8"));
const functions = {
  count: "COUNT(", count_distinct: "COUNT(DISTINCT ", sum: "SUM(", average: "AVG(", median: "MEDIAN(",
};
const builder = {
  getAdapterType: () => "duckdb",
  getFieldQuoteChar: () => '"',
  getStringQuoteChar: () => "'",
  getEscapeStringQuoteChar: () => "'",
  escapeString: (text) => text.replaceAll("'", "''"),
  getStartOfWeek: () => undefined,
  getFloatingType: () => "DOUBLE",
  getMetricSql: (sql, metric) => (functions[metric.type] ? `${functions[metric.type]}${sql})` : sql),
};
common
  .convertExplores(common.convertLightdashModelsToDbtModels(models), false, "duckdb", builder, {
    spotlight: { default_visibility: "show" },
  })
  .then((explores) => console.log(JSON.stringify(explores)));
"""


class Rejected(Exception):
    pass


def _node(packages, script, given):
    done = subprocess.run(
        ["env", "CUBEJS_TESSERACT_SQL_PLANNER=false", "node", "-e", script],
        cwd=packages,
        input=json.dumps(given),
        capture_output=True,
        text=True,
    )
    if done.returncode:
        raise Rejected(done.stderr[-3000:])
    return json.loads(done.stdout.splitlines()[-1])


def with_views(folder, warehouse):
    """The export's views.sql run as it is, beside the warehouse's schemas."""
    database = duckdb.connect()
    database.execute(f"attach '{warehouse}' as raw (read_only)")
    for schema, table in database.execute("select schema_name, table_name from duckdb_tables()").fetchall():
        database.execute(
            f'create schema if not exists {schema}; create view {schema}."{table}" as from raw.{schema}."{table}"'
        )
    database.execute((folder / "views.sql").read_text())
    return stored(database)


def stored(database):
    """Each view that a layer reads becomes a table, or every query would compute it again."""
    views = database.execute("select view_name from duckdb_views() where view_name like 'fct%'").fetchall()
    for (view,) in views:
        database.execute(f"create table semantic.kept as from semantic.{view}; drop view semantic.{view}")
        database.execute(f"alter table semantic.kept rename to {view}")
    return database


def dbt_semantic_manifest(folder):
    """Builds an exported dbt project, which needs a warehouse.duckdb in its folder."""
    done = subprocess.run([DBT_EXECUTABLE, "build", "--quiet"], cwd=folder, capture_output=True, text=True)
    if done.returncode:
        raise Rejected(done.stdout[-3000:])
    return (folder / "target" / "semantic_manifest.json").read_text()


def cube_sql(folder, queries):
    packages = npm_folder("cube", "@cubejs-backend/schema-compiler@1.7.43", "@cubejs-backend/duckdb-driver@1.7.43")
    files = [{"fileName": path.name, "content": path.read_text()} for path in folder.glob("model/cubes/*.yml")]
    return _node(packages, _CUBE, {"files": files, "queries": queries})


def lightdash_sql(folder):
    """By metric, on its explore with all its joins. The references and filters are Lightdash's, the SELECT ours."""
    packages = npm_folder("lightdash", "@lightdash/common@1.167.4")
    schema = packages / "node_modules/@lightdash/common/dist/cjs/schemas/json/model-as-code-1.0.json"
    models = [yaml.safe_load(path.read_text()) for path in folder.glob("lightdash/models/*.yml")]
    for model in models:
        jsonschema.validate(model, json.loads(schema.read_text()))
    queries = {}
    for explore in _node(packages, _LIGHTDASH, models):
        if problems := explore.get("errors") or explore.get("warnings"):
            raise Rejected(str(problems))
        tables, base = explore["tables"], explore["baseTable"]
        rows = f'{tables[base]["sqlTable"]} as "{base}"' + "".join(
            f' left join {tables[join["table"]]["sqlTable"]} as "{join["table"]}" on {join["compiledSqlOn"]}'
            for join in explore["joinedTables"]
        )
        counts = ", ".join(f"count({each['compiledSql']})" for each in tables[base]["dimensions"].values())
        queries |= {
            name: f"select {each['compiledSql']}, {counts} from {rows}"
            for name, each in tables[base]["metrics"].items()
        }
    return queries


def _require(holds, what):
    if not holds:
        raise Rejected(what)


_MEASURES = {
    "count": "count(",
    "count_distinct": "count(distinct ",
    "sum": "sum(",
    "average": "avg(",
    "median": "median(",
}


def lookml_sql(folder):
    """Written apart from the product's reader, and for no more than an export uses."""
    views = {
        view["name"]: view for path in folder.glob("views/*.view.lkml") for view in lkml.load(path.read_text())["views"]
    }

    def fields(view, *groups):
        return {each["name"]: each for group in groups for each in views[view].get(group, [])}

    def expand(sql, view, *groups):
        def reference(found):
            owner, name = found[1] or view, found[2]
            if name == "TABLE":
                return view
            _require(owner in views and name in fields(owner, *groups), f"{view} refers to {found[0]}")
            if "measures" in groups:
                return f"({measure(owner, name)})"
            return f"({expand(fields(owner, *groups)[name]['sql'], owner)})"

        return re.sub(r"\$\{(?:(\w+)\.)?(\w+)\}", reference, sql)

    def measure(view, name):
        each = fields(view, "measures")[name]
        if each["type"] == "number":
            _require("filters__all" not in each, f"{name} is no aggregate, and has filters")
            return expand(each["sql"], view, "measures")
        _require(each["type"] in _MEASURES and ("sql" in each) != (each["type"] == "count"), f"{name} has a bad type")
        tests = ["true"]
        for field, value in (pair for entry in each.get("filters__all", [[]])[0] for pair in entry.items()):
            sql = expand(f"${{{field}}}", view, "dimensions")
            is_flag = fields(view, "dimensions")[field]["type"] == "yesno"
            tests.append({"yes": sql, "no": f"not {sql}"}[value] if is_flag else f"{sql} like '{value}'")
        operand = expand(each.get("sql", "*"), view, "dimensions")
        return f"{_MEASURES[each['type']]}{operand}) filter ({' and '.join(tests)})"

    queries = {}
    for explore in lkml.load((folder / "benchouse.model.lkml").read_text())["explores"]:
        base = explore["name"]
        names = [
            each["name"] for group in ("dimensions", "dimension_groups", "measures") for each in views[base][group]
        ]
        _require(len(set(names)) == len(names), f"{base} repeats a name")
        _require(sum("primary_key" in each for each in views[base]["dimensions"]) == 1, f"{base} needs one key")
        rows = f"{views[base]['sql_table_name']} as {base}" + "".join(
            f" left join {views[join['name']]['sql_table_name']} as {join['name']}"
            f" on {expand(join['sql_on'], base, 'dimensions')}"
            for join in explore.get("joins", [])
        )
        counts = ", ".join(
            f"count({expand(e['sql'], base)})" for e in fields(base, "dimensions", "dimension_groups").values()
        )
        queries |= {name: f"select {measure(base, name)}, {counts} from {rows}" for name in fields(base, "measures")}
    return queries


def snowflake_sql(folder):
    """Checks Snowflake's published validation rules that bear on an export, and translates its expressions."""
    view = yaml.safe_load((folder / "semantic_view.yml").read_text())
    tables = {table["name"]: table for table in view["tables"]}
    metrics = {(name, each["name"]): each["expr"] for name, table in tables.items() for each in table["metrics"]}
    metrics |= {("", each["name"]): each["expr"] for each in view["metrics"]}

    def source(name):
        return f"{tables[name]['base_table']['schema']}.{tables[name]['base_table']['table']} as {name}"

    def reached(name, depth=0):
        _require(depth <= len(tables), "the relationships form a circle")
        nearest = [each["right_table"] for each in view["relationships"] if each["left_table"] == name]
        return nearest + [far for near in nearest for far in reached(near, depth + 1)]

    def select(table, name):
        _require((table, name) in metrics, f"there is no metric {table}.{name}")
        tree = exp.paren(sqlglot.parse_one(metrics[table, name], "snowflake"))
        if tree.find(exp.AggFunc):
            hidden = {column.name for column in tree.find_all(exp.Column)} & {m for t, m in metrics if t == table}
            _require(not hidden, f"the metrics {hidden} hide the columns that {name} needs")
            return f"select {tree.sql('duckdb')} from {source(table)}"
        for column in list(tree.find_all(exp.Column)):
            _require(table in ("", column.table), f"{name} reads another table's metric")
            column.replace(exp.Var(this=f"({select(column.table, column.name)})"))
        return f"select {tree.sql('duckdb')}"

    others = []
    for name, table in tables.items():
        members = [each for group in ("dimensions", "time_dimensions", "metrics") for each in table.get(group, [])]
        _require(len({each["name"] for each in members}) == len(members), f"{name} repeats a name")
        _require(len(set(reached(name))) == len(reached(name)), f"two paths lead from {name} to one table")
        others += [
            f"select count({sqlglot.transpile(each['expr'], 'snowflake', 'duckdb')[0]}) from {source(name)}"
            for each in members
            if "data_type" in each
        ]
    for each in view["relationships"]:
        [pair], left, right = each["relationship_columns"], each["left_table"], each["right_table"]
        _require([pair["right_column"]] == tables[right]["primary_key"]["columns"], f"{each['name']} meets no key")
        on = f"{left}.{pair['left_column']} = {right}.{pair['right_column']}"
        others.append(f"select count(*) from {source(left)} join {source(right)} on {on}")
    return {name: select(table, name) for table, name in metrics}, others
