"""A home with one of everything that the site has to show. Its scores are made up, and so are its names."""

from datetime import timedelta

from benchouse_pipeline.board.withdrawals import invalidate
from benchouse_pipeline.season_state import SeasonState
from tests.board.made_runs import START, write_contoso_run, write_run, write_verdicts
from tests.support.viewing import MARKUP

FORMULA = "=SUM(1,2)"


def marks(right, of=24):
    return " ".join(["RRR"] * right + ["TWR"] * (of - right))


def costing(usd):
    return {"usage": {"cost_usd": usd, "total_tokens": 1500}, "seconds": 100 * usd}


def varied_board(home):
    def run(run_id, right, **header):
        return write_run(home, marks(right), sql=marks(20).replace("T", "?"), run_id=run_id, **header)

    run("old-alpha", 6, season="past", agent="alpha", model="made-up-large", provider="acme")
    run("old-beta", 20, season="past", agent="beta", model="made-up-small", provider="other")
    run("old-marked", 2, season="past", agent=MARKUP, model=FORMULA, provider=MARKUP)
    SeasonState(closed_at=START + timedelta(days=1)).save(SeasonState.path(home, "past"))
    write_contoso_run(home, run_id="tasks", season="contoso-toy", agent="alpha", episode=costing(0.01))
    alpha = {"agent": "alpha", "model": "made-up-large", "provider": "acme", "episode": costing(0.2)}
    run("superseded", 12, build="1.0", **alpha)
    write_verdicts(run("best", 22, build="1.1", **alpha), marks(21), "another/judge")
    invalidate(run("invalidated", 24, build="1.2", **alpha), f"It cheated {MARKUP}")
    run("cheap", 19, agent="beta", model="made-up-small", provider="other", episode=costing(0.02))
    run("marked", 3, agent=MARKUP, model=FORMULA, provider=MARKUP, build=MARKUP, episode=costing(0.1))
    run("layered", 20, agent="gamma", semantic_layer="metricflow")
    run("vendor", 18, agent="delta", receipt={"isolation": "none"}, episode=costing(0.05))
    write_run(home, "RR. " * 24, run_id="ungraded", agent="epsilon", judge=None)
    for name, right in (("oracle", 24), ("silent", 0)):
        run(name, right, agent=name, is_control=True)
