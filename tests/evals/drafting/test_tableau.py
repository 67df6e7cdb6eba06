"""Workbooks written here in Tableau's format, against values worked out in Python."""

import struct
import zipfile
from xml.sax.saxutils import escape, quoteattr

import pytest

from benchouse_pipeline.errors import BadInput
from benchouse_pipeline.evals.drafting import tableau_file, tableau_sheets
from benchouse_pipeline.evals.drafting.draft import draft
from tests.support.drafting import OPTIONS, SALES, evals_in, total, values_of

COLUMNS = {"sales": "day:date channel:string store:integer units:integer amount:integer is_test:boolean"}
COLUMNS |= {"stores": "id:integer region:string", "managers": "name:string"}
DERIVATIONS = {"none": "None", "sum": "Sum", "usr": "User", "yr": "Year", "mn": "Month", "my": "MY"}
DERIVATIONS |= {"tmn": "Month-Trunc", "twk": "Week-Trunc", "tqr": "Quarter-Trunc"}
PILLS = "none:day none:channel none:region none:name none:is_test none:calc sum:amount sum:units sum:calc usr:calc"
PILLS += " yr:day mn:day my:day tmn:day twk:day tqr:day"


def table(name):
    return f"<relation connection='pg.1' name='{name}' table='[public].[{name}]' type='table' />"


def equal(left, right):
    return f"<expression op='='><expression op='{left}' /><expression op='{right}' /></expression>"


def related(other, key):
    objects = "".join(
        f"<object id='{name}_1'><properties context=''>{table(name)}</properties></object>" for name in ("sales", other)
    )
    tag = "_.fcp.ObjectModelEncapsulateLegacy.true...object-graph"
    ends = f"<first-end-point object-id='sales_1' /><second-end-point object-id='{other}_1' />"
    link = f"<relationships><relationship>{equal('[store]', key)}{ends}</relationship></relationships>"
    return f"<{tag}><objects>{objects}</objects>{link}</{tag}>"


def pill(name):
    return f"[ds].[{name}:qk]"


def members(name, *values, exclude=False):
    listed = "".join(f"<groupfilter function='member' member={quoteattr(value)} />" for value in values)
    group = f"<groupfilter function='union'>{listed}</groupfilter>"
    if exclude:
        group = f"<groupfilter function='except'><groupfilter function='level-members' />{group}</groupfilter>"
    return f"<filter class='categorical' column='{name if name[0] == '[' else pill(name)}'>{group}</filter>"


def between(name, low, high):
    ends = f"<min>{low}</min><max>{high}</max>"
    return f"<filter class='quantitative' column='{pill(name)}' included-values='in-range'>{ends}</filter>"


MAY = between("none:day", "#2026-05-01#", "#2026-05-31#")
TOP_TWO = f"""<filter class='categorical' column='{pill("none:channel")}'>
  <groupfilter count='2' end='top' function='end' units='records'>
    <groupfilter direction='DESC' expression='SUM([amount])' function='order'><groupfilter function='level-members' />
  </groupfilter></groupfilter></filter>"""


def workbook(shelf="sum:amount", view=MAY, formula="1", relation=None, source="", top="", marks="", kind="postgres"):
    records = "".join(
        f"<metadata-record class='column'><remote-name>{name}</remote-name><local-name>[{name}]</local-name>"
        f"<parent-name>[{parent}]</parent-name><local-type>{datatype}</local-type></metadata-record>"
        for parent, columns in COLUMNS.items()
        for name, datatype in (column.split(":") for column in columns.split())
    )
    instances = "".join(
        f"<column-instance column='[{field}]' derivation='{DERIVATIONS[how]}' name='[{how}:{field}:qk]' />"
        for how, field in (name.split(":") for name in PILLS.split())
    )
    return f"""<?xml version='1.0' encoding='utf-8' ?>
<workbook version='18.1' xmlns:user='http://www.tableausoftware.com/xml/user'><datasources>
  <datasource name='Parameters'><column name='[Rate]'><calculation class='tableau' formula='3' /></column></datasource>
  <datasource name='ds'><connection class='federated'>
    <named-connections>
      <named-connection name='pg.1'><connection class='{kind}' /></named-connection></named-connections>
    {relation or table("sales")}<metadata-records>{records}</metadata-records></connection>
    <column caption='Revenue' default-format='c"€"#,##0' name='[amount]' />
    <column caption='Result' name='[calc]'><calculation class='tableau' formula={quoteattr(formula)} /></column>
    {source}</datasource></datasources>{top}
  <worksheets><worksheet name='Sheet'><table>
    <view><datasources><datasource name='ds' /></datasources>
      <datasource-dependencies datasource='ds'>{instances}</datasource-dependencies>{view}</view>
    <panes><pane><encodings>{marks}</encodings></pane></panes>
    <rows>({" / ".join(map(pill, shelf.split()))})</rows><cols />
  </table></worksheet><worksheet name='On no dashboard' /></worksheets>
  <dashboards><dashboard name='Trading'><zones><zone><zone name='Sheet' /></zone></zones></dashboard></dashboards>
</workbook>"""


@pytest.fixture
def values(tmp_path, database):
    def of(*arguments, on=database, **more):
        (path := tmp_path / "book.twb").write_text(workbook(*arguments, **more))
        [dashboard] = tableau_sheets.read(path, OPTIONS, on)
        return values_of(dashboard, on)

    return of


IN_MAY = [sale for sale in SALES if sale.day.month == 5]


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("SUM([amount]) / SUM([units]) // a comment", total(5) / total(5, "units")),
        ("-SUM([units]) * 2 - -1 + ZN(SUM([units]) / 0)", -2 * total(5, "units") + 1),
        ("countd([channel]) * [Parameters].[Rate]", 9),
        (
            'SUM(IF [channel] = "web" AND NOT [is_test] THEN [units] '
            "ELSEIF [channel] IN ('a''b', 'app') THEN 100 END)",
            total(5, "units", lambda sale: sale.channel == "web" and not sale.is_test)
            + 100 * sum(sale.channel == "app" for sale in IN_MAY),
        ),
        ("SUM(CASE [channel] + '!' WHEN 'web!' THEN 0 ELSE 1 END)", sum(sale.channel != "web" for sale in IN_MAY)),
        ("SUM(IIF([channel] == 'web', 0, 1))", sum(sale.channel in ("shop", "app") for sale in IN_MAY)),
    ],
)
def test_calculated_fields(values, sqlite, formula, expected):
    for result in (values("usr:calc", formula=formula), values("usr:calc", formula=formula, on=sqlite)):
        assert result == {("Result", "May 2026"): pytest.approx(expected)}


def test_dates_on_shelves(values, sqlite):
    for shelf in ("tmn:day", "yr:day mn:day", "my:day"):
        assert values(f"{shelf} sum:amount", "")["Revenue", "April 2026"] == total(4)
    assert values("tqr:day sum:amount", "", on=sqlite) == {("Revenue", "Q1 2026"): total(1) + total(2) + total(3)}


@pytest.mark.parametrize(
    "view",
    [
        members("my:day", "202605"),
        members("yr:day", "2026") + members("mn:day", "5"),
        f"<filter class='relative-date' column='{pill('none:day')}' first-period='-1' "
        "last-period='-1' period-type='month' />",
        MAY
        + "<filter class='categorical' column='[ds].[Action (X)]'><groupfilter function='level-members' /></filter>",
    ],
)
def test_date_filters(values, sqlite, view):
    assert values(view=view) == values(view=view, on=sqlite) == {("Revenue", "May 2026"): total(5)}


def test_filters_of_the_sheet_the_source_and_the_workbook(values):
    not_app = members("none:channel", '"app"', exclude=True)
    shared = f"<shared-views><shared-view name='ds'>{not_app}</shared-view></shared-views>"
    view = f"{MAY}<slices><column>{pill('none:channel')}</column></slices>"
    found = values(view=view, source=members("[is_test]", "false"), top=shared)
    assert list(found.values()) == [total(5, keep=lambda sale: sale.channel != "app" and not sale.is_test)]
    assert list(values(top=shared).values()) == [total(5)]
    assert list(values(view=MAY + members("none:channel", "%null%")).values()) == [
        total(5, keep=lambda s: not s.channel)
    ]


def test_marks_measure_values_and_filters_on_aggregates(values):
    names = members("[ds].[:Measure Names]", *(f'"{pill(name)}"' for name in ("sum:amount", "sum:units")))
    marks = f"<color column='{pill('none:channel')}' /><text column='[ds].[Multiple Values]' />"
    found = values("", MAY + names + between("sum:units", 100, 999), marks=marks)
    web = {of: total(5, of, lambda sale: sale.channel == "web") for of in ("amount", "units")}
    assert found == {("Revenue", "May 2026", "web"): web["amount"], ("units", "May 2026", "web"): web["units"]}


def test_top_n_only_where_it_is_of_the_rows_shown(values):
    in_context = MAY.replace("<filter", "<filter context='true'")
    assert [key[2] for key in values("none:channel sum:amount", in_context + TOP_TWO)] == ["web", "shop"]
    assert "top-N" in values("none:channel sum:amount", MAY + TOP_TWO)


def test_joins_relationships_and_custom_sql(values):
    on = f"<clause type='join'>{equal('[sales].[store]', '[stores].[id]')}</clause>"
    join = f"<relation join='inner' type='join'>{on}{table('sales')}{table('stores')}</relation>"
    for shape in ({"relation": join}, {"source": related("stores", "[id]")}):
        found = values("none:region sum:amount", **shape)
        assert found["Revenue", "May 2026", "West"] == total(5, keep=lambda sale: sale.store == 3)
    assert "repeat" in values("none:name sum:amount", source=related("managers", "[managers].[store]"))
    sql = escape("select * from sales where units << <[Parameters].[Rate]> and store <<>> 1; -- mine")
    found = values(relation=f"<relation name='sales' type='text'>{sql}</relation>")
    assert list(found.values()) == [total(5, keep=lambda sale: sale.units < 3 and sale.store != 1)]


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"formula": "RUNNING_SUM(SUM([units]))"}, "table calculation RUNNING_SUM"),
        ({"formula": "SUM({FIXED [store]: SUM([units])})"}, "level-of-detail"),
        ({"formula": "SUM(RAWSQL_INT('1'))"}, "RAWSQL_INT"),
        ({"formula": "SUM([units]); drop table sales"}, "';'"),
        ({"formula": "MAX([day] - [day])"}, "arithmetic on dates"),
        ({"formula": "[calc] + 1"}, "uses itself"),
        ({"formula": "(" * 5000}, "nested too deeply"),
        ({"formula": "SUM(" + "IIF(" * 30 + "true" + ", true, false)" * 30 + ")"}, "passes the limit"),
        ({"formula": "SUM([other].[units])"}, "blends"),
        (
            {"view": "<column-instance column='[calc]' name='[usr:calc:qk]'><table-calc /></column-instance>"},
            "table calc",
        ),
        ({"view": f"<filter class='new' column='{pill('none:day')}' />"}, "unknown class 'new'"),
        ({"view": f"{MAY}<slices><column>[ds].[lost]</column></slices>"}, "not in the workbook"),
        ({"view": members("none:channel", "1) or (1")}, "not understood"),
        ({"shelf": "twk:day sum:amount"}, "week"),
        ({"shelf": "yr:day sum:amount", "source": "<date-options fiscal-year-start='april' />"}, "fiscal"),
        ({"source": "<extract count='100' enabled='true' />"}, "sampled"),
        ({"kind": "excel-direct"}, "not in a warehouse"),
        ({"relation": table("sales").replace("[public]", "[staging]")}, "no tables called staging.sales"),
    ],
)
def test_what_cannot_be_rebuilt_is_skipped_with_its_reason(values, changes, reason):
    assert reason in values(**{"shelf": "usr:calc", "formula": "SUM([units])"} | changes)


def package(path, files):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return path


def test_a_package_is_drafted_and_nothing_is_unpacked(tmp_path, database):
    files = {"Book.twb": workbook("tmn:day sum:amount", ""), "../Data/x.hyper": "x"}
    [result] = draft([package(tmp_path / "book.twbx", files)], tmp_path / "evals", OPTIONS, database)
    evals = evals_in(result.folder)
    assert (result.dashboard, len(evals)) == ("Trading", 5)
    assert f"EUR {total(5):,}.00" in evals[0].rubric[0]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["book.twbx", "evals"]


@pytest.mark.parametrize(
    ("content", "fault"),
    [
        ('<!DOCTYPE w [<!ENTITY a "aa"><!ENTITY b "&a;&a;">]><workbook>&b;</workbook>', "DTD or entities"),
        ('<!DOCTYPE w [<!ENTITY a SYSTEM "book.twb">]><workbook>&a;</workbook>', "DTD or entities"),
        ("<workbook>" + "<a>" * 100_000, "100 levels"),
        ("<workbook>\n<a></workbook>", "line 2"),
        ("<html />", "not a Tableau workbook"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_xml_is_refused(tmp_path, content, fault):
    (plain := tmp_path / "book.twb").write_text(content)
    for path in (plain, package(tmp_path / "book.twbx", {"book.twb": content})):
        with pytest.raises(BadInput, match=fault):
            tableau_file.read_workbook(path)


def test_bad_archives_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(tableau_file, "MAX_XML_BYTES", 1000)
    bomb = package(tmp_path / "bomb.twbx", {"a.twb": "<workbook />" + " " * 100_000})
    (liar := tmp_path / "liar.twbx").write_bytes(
        bomb.read_bytes().replace(struct.pack("<I", 100_012), struct.pack("<I", 12))
    )
    faults = {
        bomb: "unpacks to more than",
        liar: "Bad CRC",
        package(tmp_path / "nested.twbx", {"inner.twbx": bomb.read_bytes()}): "expected one .twb",
        package(tmp_path / "long.twbx", {f"{n}{'x' * 60_000}": "" for n in range(80)}): "list of files",
    }
    for path, fault in faults.items():
        with pytest.raises(BadInput, match=fault):
            tableau_file.read_workbook(path)
