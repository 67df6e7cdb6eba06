"""From a name or a file to an agent."""

import re
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from benchouse_pipeline.agents.controls import CONTROLS, ControlSpec, check_control
from benchouse_pipeline.agents.interface import AgentSpec
from benchouse_pipeline.agents.layer_files import REFERENCE
from benchouse_pipeline.errors import BadInput, unknown
from benchouse_pipeline.seasons import Season
from benchouse_pipeline.user_files import read_yaml, validate

# Each is imported when a file asks for it.
KINDS = {
    "anthropic": "anthropic_agent:AnthropicSpec",
    "openai": "openai_agent:OpenAISpec",
    "python": "python_agent:PythonSpec",
    "command": "command_agent:CommandSpec",
    "http": "http_agent:HttpSpec",
    "nao": "nao_agent:NaoSpec",
    "cortex": "cortex_agent:CortexSpec",
    "lightdash": "lightdash_agent:LightdashSpec",
    "graphjin": "graphjin_agent:GraphJinSpec",
}

# One that names a variable, such as key_variable or env, passes.
KEY_FIELD = re.compile(r"(key|token|secret|password)$", re.IGNORECASE)
KEY_VALUE = re.compile(r"\bsk-[\w-]{16}|://[^/\s]*@")


def find_agent(name_or_file: str, season: Season, *, check: bool = True) -> AgentSpec:
    """A control, one of the season's entries, or the agent in a file; by default, checked as ready to run."""
    spec = _resolve(name_or_file, season)
    if check:
        check_agent(spec, season)
    return spec


def listed_agents(season: Season) -> list[AgentSpec]:
    """The season's controls and entries. It needs no key and runs no code of the user's."""
    for name in season.controls:
        if name.lower() not in CONTROLS:
            raise BadInput(f"season {season.id}: controls: {unknown('control', name, CONTROLS)}")
    controls = dict.fromkeys(name.lower() for name in season.controls)
    return [*(ControlSpec(name=name) for name in controls), *_entries(season).values()]


def check_agent(spec: AgentSpec, season: Season) -> None:
    """Raise BadInput unless the agent may enter this season and could start now."""
    if spec.is_control:
        check_control(spec.name, season)
    if season.sealed and spec.isolation == "none" and not spec.is_control:
        raise BadInput(
            f"agent {spec.name}: kind: this {spec.kind} agent has no isolation from the goldens, "
            f"so the sealed season {season.id} refuses it{_way_to_isolate(spec)}"
        )
    if spec.layer == REFERENCE:
        _check_lent(spec, season)
    spec.check()


def read_agent(path: Path) -> AgentSpec:
    fields = read_yaml(path)
    _refuse_keys(fields, path)
    if not fields.get("kind"):
        raise BadInput(f"{path}: kind: is missing; choose from: {', '.join(KINDS)}")
    kind = str(fields["kind"]).strip().lower()
    if kind not in KINDS:
        raise BadInput(f"{path}: kind: {unknown('kind', kind, KINDS)}")
    shape: type[AgentSpec] = resolve_name(f"{__package__}.{KINDS[kind]}")
    spec = validate(shape, fields | {"kind": kind}, path)
    if spec.name.lower() in CONTROLS:
        raise BadInput(f"{path}: name: {spec.name!r} is a built-in control; choose another")
    try:
        spec = spec.located(path.resolve())
        try:
            return spec.with_layer(path.resolve())
        except BadInput as error:
            raise ValueError(f"layer: {error}") from None
    except ValueError as error:
        raise BadInput(f"{path}: {error}") from None


def _check_lent(spec: AgentSpec, season: Season) -> None:
    if season.suite != "commerce":
        raise BadInput(f"agent {spec.name}: layer: only a commerce season has a reference layer, not {season.suite}")
    if not season.lends_reference_layer:
        raise BadInput(
            f"agent {spec.name}: layer: the reference layer corrects the traps of {season.id}, which does not lend "
            "it; give a layer of its own, or set 'lend_reference_layer: true' in the season's file"
        )


def _way_to_isolate(spec: AgentSpec) -> str:
    if spec.kind == "python":
        return "; write 'kind: command' to run it in a sandbox (docs/programs.md)"
    return "; remove 'sandbox: false'" if getattr(spec, "sandbox", None) is False else ""


def _resolve(name_or_file: str, season: Season) -> AgentSpec:
    name = name_or_file.lower()
    if name in CONTROLS:
        return ControlSpec(name=name)
    if name.endswith(".py") or ".py:" in name:
        example = "{name: mine, kind: python, entry: 'my_agent.py:answer'}"
        raise BadInput(f"{name_or_file}: give an agent file in YAML, such as {example}")
    if "/" in name or name.endswith((".yml", ".yaml", ".json")):
        return read_agent(Path(name_or_file).expanduser())
    entries = _entries(season)
    if name not in entries:
        if files := sorted(Path(name_or_file).glob("*.y*ml")):
            raise BadInput(f"{name_or_file}: is a folder; give the agent's file, such as {files[0]}")
        raise unknown("agent", name_or_file, [*CONTROLS, *(entry.name for entry in entries.values())])
    return entries[name]


def _entries(season: Season) -> dict[str, AgentSpec]:
    entries: dict[str, AgentSpec] = {}
    for path in dict.fromkeys(season.entries):
        spec = read_agent(path)
        if entries.setdefault(spec.name.lower(), spec) is not spec:
            raise BadInput(f"{path}: name: another entry of season {season.id} is also called {spec.name!r}")
    return entries


def _refuse_keys(fields: dict[str, Any], path: Path) -> None:
    """Comes before any other check, whose message could repeat the value."""
    for field, value in fields.items():
        if KEY_FIELD.search(str(field)) or KEY_VALUE.search(str(value)):
            raise BadInput(f"{path}: {field}: keys come from the environment, never from the file; remove it")
