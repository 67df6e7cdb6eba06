"""Finding a judge by name: `offline`, or a model id."""

import re
from difflib import get_close_matches

from benchouse_pipeline.errors import BadInput, unknown
from benchouse_pipeline.grading.claims import Judge
from benchouse_pipeline.grading.offline.judge import OfflineJudge
from benchouse_pipeline.home import Home
from benchouse_pipeline.seasons import Season

OFFLINE = OfflineJudge.name


def costs_money(name: str) -> bool:
    return name != OFFLINE


def find_judge(
    name: str,
    home: Home | None = None,
    season: Season | None = None,
    *,
    run_id: str | None = None,
    max_cost: float | None = None,
    batches: bool = False,
    base_url: str | None = None,
) -> Judge:
    """Raises BadInput for a misspelt name, a missing key or a cap that cannot be kept. Calls and writes nothing.

    A model's spending counts against the season's budget, and against `max_cost` with the rest of `run_id`'s.
    With `batches` it uses Message Batches, at half the price and up to a day's wait.
    """
    if name == OFFLINE:
        return OfflineJudge()
    if get_close_matches(name.strip().lower(), [OFFLINE], cutoff=0.7):
        raise unknown("judge", name, [OFFLINE])
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_.:/@-]{0,79}", name):
        raise BadInput(f"judge: expected {OFFLINE!r} or a model id such as 'claude-opus-4-8', not {name!r}")
    # The SDK takes a second or two to import.
    from benchouse_pipeline.grading.llm.judge import model_judge

    return model_judge(name, home or Home.from_env(), season, run_id, max_cost, batches, base_url)
