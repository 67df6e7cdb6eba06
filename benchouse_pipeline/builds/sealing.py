"""Sealed seeds. The generator is open, so whoever has a season's seed has its answers."""

import secrets
from pathlib import Path

from benchouse_pipeline.errors import BadInput
from benchouse_pipeline.home import Home
from benchouse_pipeline.seasons import Season, commitment_to
from benchouse_pipeline.storage import Stored


class _SealedSeed(Stored):
    # As text, since many JSON readers lose digits past 53 bits.
    seed: str


def _file(home: Home, commitment: str) -> Path:
    return home.root / "sealed" / f"{commitment}.json"


def seal_new_seed(home: Home) -> str:
    """Draws a seed, keeps it where only this user can read it, and returns the commitment to it."""
    seed = secrets.randbits(128)
    path = _file(home, commitment_to(seed))
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    _SealedSeed(seed=str(seed)).save(path)
    path.chmod(0o600)
    return commitment_to(seed)


def seed_of(home: Home, season: Season) -> int:
    if season.seed is not None:
        return season.seed
    path = _file(home, season.commitment or "")
    if not path.exists():
        raise BadInput(f"season {season.id}: commitment: the season is sealed, and its seed is not at {path}")
    seed = _SealedSeed.load(path).seed
    if not seed.isdecimal() or commitment_to(int(seed)) != season.commitment:
        raise BadInput(f"{path}: seed: is not the one that season {season.id} is committed to")
    return int(seed)
