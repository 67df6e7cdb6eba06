"""The process that renders a user's Jinja. The sandbox keeps it from Python, and the process can be killed."""

import resource
from contextlib import suppress
from typing import Any

import jinja2
from jinja2.sandbox import SandboxedEnvironment

from benchouse_pipeline.gateway.children import join_parent

MEMORY_BYTES = 512 * 2**20
MAX_CHARACTERS = 4 * 2**20


class _Returned(Exception):
    """How a dbt macro gives a value that is not text."""


def _return(value: object) -> None:
    raise _Returned(value)


def _returning(macro: jinja2.runtime.Macro) -> Any:
    def call(*arguments: object, **named: object) -> object:
        try:
            return macro(*arguments, **named)
        except _Returned as returned:
            return returned.args[0]

    return call


def _environment(project: dict[str, Any]) -> SandboxedEnvironment:
    """As much of dbt's context as a model needs to give its SELECT. Nothing in it reads a file or a variable."""

    def variable(name: str, *default: object) -> object:
        if name not in project["vars"] and not default:
            raise jinja2.UndefinedError(f"the variable {name!r} has no value")
        return project["vars"].get(name, *default)

    def from_environment(name: str, *default: object) -> object:
        if not default:
            raise jinja2.UndefinedError(f"env_var({name!r}) has no default, and the environment is not read")
        return default[0]

    def relation(schema: str, table: str) -> str:
        return ".".join('"' + part.replace('"', '""') + '"' for part in (schema, table))

    context: dict[str, Any] = {
        "ref": lambda *names, **version: relation(project["schema"], names[-1]),
        "source": lambda source, table: relation(*project["sources"].get(f"{source}.{table}", (source, table))),
        "config": lambda *arguments, **settings: "",
        "var": variable,
        "env_var": from_environment,
        "is_incremental": lambda: False,
        "target": {"name": "benchouse", "type": "duckdb"},
        "return": _return,
    }
    extensions = ["jinja2.ext.do", "jinja2.ext.loopcontrols"]
    environment = SandboxedEnvironment(undefined=jinja2.StrictUndefined, extensions=extensions)
    environment.globals.update(context)
    # A module sees the globals as they were when it was made, so each name must lead to its macro already.
    macros: dict[str, Any] = {}
    for _ in range(2):
        for text in project["macros"]:
            # A model that needs a macro of this file is then listed, with the macro's name.
            with suppress(Exception):
                for name, macro in vars(environment.from_string(text).module).items():
                    if isinstance(macro, jinja2.runtime.Macro) and name not in context:
                        macros[name] = _returning(macro)
                        environment.globals[name] = lambda *a, _name=name, **k: macros[_name](*a, **k)
    return environment


def main() -> None:
    parent = join_parent()
    _, inherited = resource.getrlimit(resource.RLIMIT_DATA)
    cap = MEMORY_BYTES if inherited == resource.RLIM_INFINITY else min(MEMORY_BYTES, inherited)
    resource.setrlimit(resource.RLIMIT_DATA, (cap, cap))
    parent.send("ready")
    environment = _environment(parent.receive())
    while True:
        template = parent.receive()
        try:
            text = environment.from_string(template).render()
            parent.send({"text": text} if len(text) <= MAX_CHARACTERS else {"error": "it gives too much text"})
        except Exception as error:  # A template can raise anything that Python's operators can.
            parent.send({"error": str(error) or type(error).__name__})


if __name__ == "__main__":
    with suppress(EOFError):
        main()
