"""Data flows one way, and imports point only back along it."""

import ast

from benchouse_pipeline.home import PACKAGE

FLOW = (
    "universe",
    "sources",
    "gateway",
    "bank",
    "contoso",
    "layers",
    "agents",
    "runs",
    "builds",
    "grading",
    "exchange",
    "board",
    "audit",
    "evals",
    "pages",
    "orchestration",
    "cli",
)


def imports():
    for path in PACKAGE.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            names = (
                [node.module]
                if isinstance(node, ast.ImportFrom)
                else [a.name for a in node.names]
                if isinstance(node, ast.Import)
                else []
            )
            yield from ((path.relative_to(PACKAGE), name.split(".")) for name in names)


def place(name):
    return FLOW.index(name) if name in FLOW else -1


def test_imports_point_back_along_the_flow():
    ours = [(path, name[1]) for path, name in imports() if name[0] == PACKAGE.name and len(name) > 1]
    assert {folder.name for folder in PACKAGE.iterdir() if (folder / "__init__.py").exists()} == set(FLOW)
    assert [(str(path), name) for path, name in ours if place(name) > place(path.parts[0])] == []


def test_only_orchestration_imports_dagster():
    assert {path.parts[0] for path, name in imports() if name[0].startswith("dagster")} == {"orchestration"}
