from datetime import date
from pathlib import Path

import pytest

from benchouse_pipeline.errors import BadInput
from benchouse_pipeline.seasons import commitment_to, find_season, read_season, season_files

CLEAN = "seed: 10\nscale: 0.5\nas_of: 2026-03-04\nquestions: 20\n"


def read(tmp_path, content, name="s"):
    path = tmp_path / f"{name}.yml"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_season(path)


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.replace("\n", "\r\n"),
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        "---\n# mine\n\n" + CLEAN + "\n\n",
        CLEAN.replace("10", "010"),
        CLEAN.replace("10", "'10'"),
        CLEAN.replace("2026-03-04", "2026/03/04"),
        CLEAN.replace("2026-03-04", "2026-3-4"),
        CLEAN.replace("2026-03-04", "4 March 2026"),
        CLEAN.replace("seed", "Seed").replace("as_of", "As-Of"),
        CLEAN + "entries:\nbudget_usd:\nsuite: Commerce\n",
        "{seed: 10, scale: .5, as_of: 2026-03-04, questions: 20}",
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(tmp_path, saved):
    season = read(tmp_path, saved)
    assert season == read(tmp_path, CLEAN)
    assert (season.seed, season.scale, season.as_of) == (10, 0.5, date(2026, 3, 4))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("scale: 1", "seed: is missing"),
        ("seed: 1\nscael: 2", "unknown field 'scael'; did you mean 'scale'?"),
        ("seed: 1\nscale: 1000", "scale: Input should be less than or equal to 100"),
        ("seed: 1\nscale: .nan", "scale:"),
        ("seed: -1", "seed: Input should be greater than or equal to 0"),
        ("seed: 1.5", "seed:"),
        ("seed: true", "seed:"),
        ("seed: 1\nseed: 2", "line 2: seed is given twice"),
        ("seed: 1\nSeed: 2", "seed is given twice"),
        ("seed: 1\nas_of: 03/04/2026", "as_of: write the date as YYYY-MM-DD"),
        ("seed: 1\nquestions: 5000", "questions:"),
        ("seed: 1\nquestions: {descriptve: 5}", "did you mean 'descriptive'?"),
        ("seed: 1\nid: other", "must match the file's name"),
        (f"seed: 1\ncommitment: {commitment_to(2)}", "not the one that the commitment was made to"),
        ("seed: [1", "line 1"),
        ("a: &a [1]\nb: *a", "aliases"),
        ("seed: " + "[" * 5000, "nesting"),
        ("", "expected fields"),
        (b"seed: 1 # caf\xe9", "UTF-8"),
        pytest.param("#" * 300_000, "larger than the limit", id="huge"),
    ],
)
def test_a_broken_file_gets_one_line_with_its_cause(tmp_path, content, cause):
    with pytest.raises(BadInput) as raised:
        read(tmp_path, content)
    message = str(raised.value)
    assert cause in message
    assert message.startswith(str(tmp_path / "s.yml"))
    assert "\n" not in message


def test_an_id_that_would_break_a_partition_key_is_refused(tmp_path):
    with pytest.raises(BadInput, match="id: use up to 64 letters"):
        read(tmp_path, "seed: 1", name="a|b")


def test_local_seasons_come_before_the_shipped_ones(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shipped = find_season("2026-S2")
    assert (shipped.seed, shipped.judge) == (42, "claude-opus-4-8")
    assert shipped.tier_counts() == {"descriptive": 42, "diagnostic": 13, "prescriptive": 4}
    Path("seasons").mkdir()
    Path("seasons/practice.yaml").write_text("seed: 99")
    assert find_season("practice").seed == 99
    assert {"practice", "2026-S2"} <= season_files().keys()
    with pytest.raises(BadInput, match="did you mean 'practice'"):
        find_season("practise")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("seed: 1\nengine: sqlite", "engine: can be set only in the contoso suite"),
        ("seed: 1\nsuite: contoso\nanswers: [number]", "answers: can be set only in the commerce suite"),
        ("seed: 1\nsuite: contoso\nengine: oracle", "engine: Input should be 'duckdb', 'sqlite' or 'postgres'"),
        ("seed: 1\nsuite: contoso\nquestions: {windows: 3}", "did you mean 'window'"),
        ("seed: 1\nsuite: contoso\nquestions: 201", "between 1 and 200"),
        ("seed: 1\nsuite: contoso\nurl_variable: postgresql://me:hunter2@db/x", "url_variable: give the name"),
    ],
)
def test_a_field_must_make_sense_in_its_suite(tmp_path, text, cause):
    (tmp_path / "cup.yml").write_text(text)
    with pytest.raises(BadInput, match=cause) as error:
        read_season(tmp_path / "cup.yml")
    assert "hunter2" not in str(error.value)


def test_contosos_families_keep_their_shares_of_any_total(tmp_path):
    (tmp_path / "cup.yml").write_text("seed: 1\nSuite: Contoso\nengine: PostgreSQL")
    season = read_season(tmp_path / "cup.yml")
    assert (season.engine, list(season.tier_counts().values())) == ("postgres", [32, 32, 24, 12])
    for total in range(1, 201):
        counts = season.model_copy(update={"questions": total}).tier_counts()
        assert sum(counts.values()) == total
        assert abs(counts["refusal"] - 0.12 * total) < 1
