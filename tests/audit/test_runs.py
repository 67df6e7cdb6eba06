"""Stored runs against their hashes, and the board against the runs."""

import hashlib
import shutil

import pytest

from benchouse_pipeline.audit.hashes import write_off_run
from benchouse_pipeline.board.audits import audit_files
from benchouse_pipeline.board.publish import publish
from benchouse_pipeline.board.withdrawals import invalidate
from benchouse_pipeline.errors import BadInput
from benchouse_pipeline.runs.hashes import RunHashes
from benchouse_pipeline.runs.runner import RunIncomplete, run_agent
from benchouse_pipeline.runs.store import RunFolder
from tests.support.audits import change_answer, edit_json, edit_lines, execute
from tests.support.contoso import Scripted


def hashes(shop, folder=None):
    return RunHashes(shop.home, "shop", folder or shop.run)


def faults_of(shop, folder):
    return [fault.removeprefix(f"run {folder.path.name}").strip(": ") for fault in shop.faults("hashes")]


def shrugs(task):
    return "No idea."


def begin(shop, episodes):
    with pytest.raises(RunIncomplete) as stopped:
        run_agent(shop.home, shop.build_of().proved(), Scripted(script=shrugs), max_episodes=episodes, command="test")
    return stopped.value.folder


def without(question_id):
    return lambda lines: [line for line in lines if f'"{question_id}"' not in line]


TAMPERINGS = {
    "episode q0003, repeat 1 was changed": lambda run, _: change_answer(run, "q0003"),
    "episode q0002, repeat 1 was removed": lambda run, _: edit_lines(run.episodes_file, without("q0002")),
    "its episodes were reordered or repeated": lambda run, _: edit_lines(run.episodes_file, reversed),
    "the header was changed": lambda run, _: edit_json(run.header, lambda header: header.update(season="other")),
    "its hashes are gone": lambda _, file: file.unlink(),
    "is gone": lambda run, _: shutil.rmtree(run.path),
}


@pytest.mark.parametrize("fault", TAMPERINGS)
def test_tampering_with_a_run_is_named_night_after_night(shop, fault):
    run = shop.run
    TAMPERINGS[fault](run, hashes(shop).file)
    assert faults_of(shop, run) == faults_of(shop, run) == [fault]


def test_deleting_one_hash_does_not_pass(shop):
    last = hashes(shop).recorded()[-1].part
    edit_lines(hashes(shop).file, lambda lines: lines[:-1])
    assert faults_of(shop, shop.run) == [f"{last} has no hash"]


def test_an_outsider_can_compute_the_published_hash_and_hold_us_to_it(shop):
    run = shop.run
    published = hashlib.sha256(run.header.read_bytes() + run.episodes_file.read_bytes()).hexdigest()
    assert shop.query("select run_hash from leaderboard") == [(published,)]
    change_answer(run, "q0001")
    hashes(shop).file.unlink()
    hashes(shop).file.with_suffix(".open").touch()
    with hashes(shop).writing():
        pass
    assert f"the board has published {published[:12]}" in shop.faults("hashes")[0]
    assert f"an earlier audit saw {published[:12]}" in shop.faults("hashes")[0]


def test_a_run_deleted_with_its_hashes_is_missed_until_it_is_written_off(shop):
    run = shop.run
    assert shop.faults("hashes") == []
    with pytest.raises(BadInput, match="is not gone"):
        write_off_run(shop.home, run.path.name, "The disk broke.")
    hashes(shop).file.unlink()
    shutil.rmtree(run.path)
    publish(shop.home)
    assert faults_of(shop, run) == ["is gone"]
    write_off_run(shop.home, run.path.name, "The disk broke.")
    found = shop.audit("hashes")["hashes"]
    assert (found.status, found.notes) == (
        "passed",
        [f"run {run.path.name} is gone, and was written off: The disk broke."],
    )


def test_an_invalidated_run_no_longer_fails_the_season_unless_that_is_undone(shop):
    invalidate(shop.run, "Its file was edited.")
    assert shop.faults("hashes") == []
    change_answer(shop.run, "q0001")
    found = shop.audit("hashes")["hashes"]
    assert found.status == "passed"
    assert "q0001, repeat 1 was changed" in found.notes[0]
    (shop.run.path / "invalidation.jsonl").unlink()
    assert "its invalidation was changed or removed" in faults_of(shop, shop.run)


def test_an_unfinished_run_is_hashed_and_resuming_does_not_hide_a_deleted_episode(shop):
    run = begin(shop, 3)
    assert len(hashes(shop, run).recorded()) == 4
    lost = hashes(shop, run).recorded()[-1].part
    edit_lines(run.episodes_file, lambda lines: lines[:-1])
    begin(shop, 5)
    assert any(fault.startswith(lost) for fault in faults_of(shop, run))


def test_a_run_under_way_or_killed_is_no_fault(shop):
    run = shop.run
    with hashes(shop).writing():
        edit_lines(hashes(shop).file, lambda lines: lines[:3])
        shop.home.leaderboard.unlink()
        found = shop.audit("hashes")["hashes"]
        assert (found.status, found.notes) == ("passed", [f"run {run.path.name} is under way"])
    edit_lines(hashes(shop).file, lambda lines: [*lines[:5], lines[5][:20]])
    hashes(shop).file.with_suffix(".open").touch()
    found = shop.audit("hashes")["hashes"]
    assert (found.status, found.checked, hashes(shop).is_open) == ("passed", 8, False)


def test_a_run_from_the_release_without_hashes_is_adopted_once(shop):
    run = shop.run
    edit_json(run.header, lambda header: header.pop("hashed"))
    hashes(shop).file.unlink()
    publish(shop.home)
    first, second = shop.audit("hashes")["hashes"], shop.audit("hashes")["hashes"]
    assert (first.status, second.status, second.notes) == ("passed", "passed", [])
    assert "adopted" in first.notes[0]
    assert shop.query("select run_hash is not null from runs") == [(True,)]
    hashes(shop).file.unlink()
    assert faults_of(shop, run) == ["its hashes are gone"]


def test_a_scoring_that_an_audit_has_seen_must_stay(shop):
    assert shop.faults("hashes") == []
    edit_json(shop.run.path / "verdicts/offline.json", lambda stored: stored.update(scorer_version="0"))
    assert faults_of(shop, shop.run) == ["a scoring by judge offline was changed or removed"]


def test_an_edited_board_is_named_and_put_right(shop):
    execute(shop.home.leaderboard, "update leaderboard set accuracy = 1")
    run = shop.run.path.name
    assert shop.faults("board") == [f"the published table leaderboard differs from the recomputed one for run {run}"]
    assert shop.query("select accuracy from leaderboard") == [(0,)]
    audit_files(shop.home, "shop")[0].unlink()
    assert "was changed or removed" in shop.faults("board")[0]


def test_a_failure_reaches_the_board_even_when_a_damaged_run_keeps_it_from_being_recomputed(shop):
    shop.run.header.write_text("{")
    run = RunFolder(next(shop.home.runs.glob("shop-*")))
    faults = shop.faults("hashes", "board")
    assert f"run {run.path.name}: the header was changed" in faults
    assert not any(word in " ".join(faults) for word in ("my project", "/"))
    assert shop.query("select check_name, status from audits") == [("hashes", "failed"), ("board", "failed")]
    assert shop.query("select count(*) from leaderboard") == [(1,)]
