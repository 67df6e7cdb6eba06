"""The suite as T-SQL scripts and CSV files. None of it has been run on SQL Server."""

from collections.abc import Sequence
from pathlib import Path

import duckdb

from benchouse_pipeline.bank.questions import Question
from benchouse_pipeline.contoso.schema import PERSONAL_COLUMNS, TABLES

_TYPES = {
    "text": "nvarchar(100)",
    "int": "int",
    "bigint": "bigint",
    "bit": "bit",
    "date": "date",
    "float": "float",
    "money": "decimal(12, 2)",
}
_NEVER_RUN = "-- Written by Benchouse. This script has never been run on SQL Server.\n"


def _schema() -> str:
    tables = [table.definition(_TYPES, "[{}]".format) for table in TABLES]
    personal = ", ".join(f"[{column}]" for column in PERSONAL_COLUMNS)
    role = [
        "create role analyst;",
        "grant select on schema::dbo to analyst;",
        f"deny select ({personal}) on [customer] to analyst;",
    ]
    return "\ngo\n\n".join([*tables, *role]) + "\ngo\n"


def _loading() -> str:
    options = (
        "format = 'csv', firstrow = 2, fieldterminator = ',', rowterminator = '0x0a', keepnulls, check_constraints"
    )
    return '-- sqlcmd -i load.sql -v DataFolder="where the server finds the CSV files"\n\n' + "".join(
        f"bulk insert [{table.name}] from '$(DataFolder)/{table.name}.csv'\nwith ({options});\n\n" for table in TABLES
    )


def _oracles(questions: Sequence[Question]) -> str:
    return "".join(
        f"-- {question.id}: {question.text}\n-- Expected: {question.golden.value}\n{question.reference_sql};\ngo\n\n"
        for question in questions
        if question.reference_sql
    )


def write_scripts(folder: Path, warehouse: Path, questions: Sequence[Question]) -> None:
    """`questions` have their SQL in T-SQL. The oracles give the answers away, so the folder is private."""
    (folder / "data").mkdir(parents=True)
    for name, script in (("schema", _schema()), ("load", _loading()), ("oracles", _oracles(questions))):
        (folder / f"{name}.sql").write_text(f"{_NEVER_RUN}\n{script}", "utf-8")
    with duckdb.connect(warehouse, read_only=True) as database:
        for table in TABLES:
            database.sql(f'from "{table.name}"').write_csv(str(folder / "data" / f"{table.name}.csv"), header=True)
