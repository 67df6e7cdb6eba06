"""Rebuilding the universe that a receipt names, and checking its fingerprint."""

import tempfile
from datetime import date
from pathlib import Path

from pydantic import ConfigDict
from pydantic_core import from_json

from benchouse_pipeline.agents.interface import Label
from benchouse_pipeline.builds.rebuild import universe_fingerprint
from benchouse_pipeline.builds.sealing import seed_of
from benchouse_pipeline.builds.suites import generator_version
from benchouse_pipeline.errors import BadInput
from benchouse_pipeline.home import Home
from benchouse_pipeline.progress import Progress, unwatched
from benchouse_pipeline.runs.records import Run
from benchouse_pipeline.seasons import Season, find_season, season_files
from benchouse_pipeline.storage import Record, Stored
from benchouse_pipeline.user_files import Name, read_small, validate


class Claim(Stored):
    """The part of a receipt that can be checked from the seed."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    season: Name
    suite: Name = "commerce"
    seed: str | None
    commitment: str | None = None
    scale: float | None = None
    as_of: date | None = None
    generator_version: Label
    warehouse_fingerprint: Label


class Verification(Record):
    season: str
    matches: bool
    receipt_fingerprint: str
    rebuilt_fingerprint: str
    receipt_generator: str
    this_generator: str

    def account(self) -> str:
        finding = (
            f"season {self.season}: the rebuilt warehouse has the receipt's fingerprint, {self.rebuilt_fingerprint}"
        )
        if not self.matches:
            finding = (
                f"season {self.season}: the rebuilt warehouse has the fingerprint {self.rebuilt_fingerprint}, "
                f"not the receipt's {self.receipt_fingerprint}"
            )
        if self.receipt_generator == self.this_generator:
            return finding
        versions = f"The receipt is from generator {self.receipt_generator}, and this is {self.this_generator}"
        advice = "" if self.matches else f"; install Benchouse {self.receipt_generator.split('+')[0]} and try again"
        return f"{finding}. {versions}{advice}"


def claim_of(run: Run) -> Claim:
    return Claim(season=run.season, **dict(run.receipt))


def read_claim(path: Path) -> Claim:
    try:
        content = from_json(read_small(path).decode("utf-8-sig"))
    except ValueError:
        raise BadInput(f"{path}: is not a receipt, which is JSON in UTF-8") from None
    return validate(Claim, content, path)


def verify(home: Home, claim: Claim, seed: int | None = None, progress: Progress = unwatched) -> Verification:
    """`seed` is a sealed season's, where neither the receipt, the season's file nor the home has it."""
    season = _season(home, claim, seed)
    with tempfile.TemporaryDirectory(prefix="benchouse-verify-") as scratch:
        rebuilt = universe_fingerprint(
            season.suite, seed_of(home, season), season.scale, season.as_of, Path(scratch), progress
        )
    return Verification(
        season=claim.season,
        matches=rebuilt == claim.warehouse_fingerprint,
        receipt_fingerprint=claim.warehouse_fingerprint,
        rebuilt_fingerprint=rebuilt,
        receipt_generator=claim.generator_version,
        this_generator=generator_version(season.suite),
    )


def _season(home: Home, claim: Claim, seed: int | None) -> Season:
    """A Season checks the limits, and that a seed is the one committed to."""
    fields = claim.model_dump(include={"suite", "seed", "commitment", "scale", "as_of"}, exclude_none=True)
    if seed is not None:
        fields["seed"] = seed
    if not {"seed", "scale", "as_of"} <= fields.keys() and claim.season in season_files():
        # The first release's receipts have no scale or date, and a closed season's file has its revealed seed.
        local = find_season(claim.season)
        known = {"scale", "as_of", "seed"} if local.commitment == claim.commitment else {"scale", "as_of"}
        fields = local.model_dump(include=known, exclude_none=True) | fields
    if missing := sorted({"scale", "as_of"} - fields.keys()):
        raise BadInput(f"receipt: {' and '.join(missing)}: not recorded; put {claim.season}.yml in ./seasons")
    season = validate(Season, fields | {"id": claim.season}, "receipt")
    try:
        seed_of(home, season)
    except BadInput as error:
        raise BadInput(f"{error}; once the season has closed, give the revealed seed with --seed") from None
    return season
