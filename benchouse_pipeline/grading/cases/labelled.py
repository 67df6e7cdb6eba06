"""An answer with its known verdict, and the JSON Lines file that holds a user's own."""

from pathlib import Path
from typing import Any

from pydantic import BaseModel
from pydantic_core import from_json

from benchouse_pipeline.errors import BadInput, unknown
from benchouse_pipeline.grading.claims import Case
from benchouse_pipeline.user_files import validate

MAX_FILE_MEGABYTES = 64
MAX_CASES = 100_000
# A model's answer to one question of every template, given the handbook and the three tools alone. Model-labelled.
BLIND_ANSWERS = Path(__file__).with_name("blind_answers.jsonl")


class LabelledCase(Case):
    correct: bool
    # How it was made, such as "wrong_unit".
    perturbation: str = "unnamed"


def read_cases(path: Path) -> list[LabelledCase]:
    try:
        if path.stat().st_size > MAX_FILE_MEGABYTES * 2**20:
            raise BadInput(f"{path}: larger than the limit of {MAX_FILE_MEGABYTES} MB")
        text = path.read_text("utf-8-sig")
    except OSError as error:
        raise BadInput(f"{path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise BadInput(f"{path}: not UTF-8 text; save it as UTF-8") from None
    lines = [(number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip()]
    if not 0 < len(lines) <= MAX_CASES:
        raise BadInput(f"{path}: has {len(lines):,} cases, and must have from 1 to {MAX_CASES:,}")
    return [_case(line, f"{path}: line {number}") for number, line in lines]


def _case(line: str, where: str) -> LabelledCase:
    try:
        content = from_json(line.strip(), allow_inf_nan=False)
    except ValueError as error:
        cause = str(error).replace("line 1 ", "")
        raise BadInput(f"{where}: {cause}; write one whole JSON object on each line") from None
    if isinstance(content, dict) and isinstance(golden := content.get("golden"), dict):
        golden |= {field: str(golden[field]).strip().lower() for field in ("kind", "unit") if field in golden}
    case = validate(LabelledCase, content, where)
    _refuse_unknown_fields(content["golden"], case.golden, where)
    if not getattr(case.golden, "value", None) and case.golden.kind != "number":
        raise BadInput(f"{where}: golden.value: is empty")
    return case


def _refuse_unknown_fields(written: dict[str, Any], golden: BaseModel, where: str) -> None:
    """A misspelt `tolerance` would silently mean exact. Beside the golden, a case may carry any notes."""
    known = type(golden).model_fields
    for field in written:
        if field not in known:
            raise BadInput(f"{where}: golden: {unknown('field', field, known)}")
