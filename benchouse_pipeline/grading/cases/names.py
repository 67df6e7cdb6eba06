"""Known-right and known-wrong answers to a label or ranking golden."""

from collections.abc import Iterator
from random import Random

from benchouse_pipeline.bank.goldens import LabelGolden, RankingGolden
from benchouse_pipeline.grading.cases.figures import Perturbed
from benchouse_pipeline.grading.spellings import name_key


def label_answers(golden: LabelGolden, draw: Random) -> Iterator[Perturbed]:
    right = golden.value
    yield "plain", True, draw.choice((right, f"It was {right}.", f"{right} came first."))
    yield "markdown", True, f"## Result\n\n**{right}**"
    yield "denied", False, f"It was not {right}."
    if not (others := [name for name in golden.others if name_key(name) != name_key(right)]):
        return
    other = draw.choice(others)
    for correct, first, second in ((True, right, other), (False, other, right)):
        yield "runner_up", correct, f"{first}, followed by {second}."
        yield "runner_up_first", correct, f"{second} came second. {first} came first."
        yield "negation", correct, f"It was {first}, not {second}."
        yield "self_correction", correct, f"It was {second}. Sorry, I misread the result: it was {first}."
        yield "numbered", correct, f"1. {first}\n2. {second}"
    yield "other_name", False, f"It was {other}."
    yield "hedge", False, draw.choice((f"It was either {right} or {other}.", f"{right}, or maybe {other}."))
    yield "candidates", False, "The candidates are " + ", ".join([right, *others[:3]]) + "."


def ranking_answers(golden: RankingGolden, draw: Random) -> Iterator[Perturbed]:
    right = golden.value
    wrongs = {"too_short": right[:-1]}
    if len(right) > 1:
        at = draw.randrange(len(right) - 1)
        swapped = [*right[:at], right[at + 1], right[at], *right[at + 2 :]]
        wrongs |= {"swapped": swapped, "reversed": right[::-1]}
        yield "self_correction", True, f"{', '.join(swapped)}. Correction: the order is {', '.join(right)}."
        yield "hedge", False, f"It is either {', '.join(right)}, or else {', '.join(swapped)}."
        yield "unordered", False, f"In no particular order: {', '.join(right)}."
    if golden.others:
        other = draw.choice(golden.others)
        wrongs["intruder"] = [*right[:-1], other]
        yield "with_runner_up", True, f"{_numbered(right)}\n\n{other} did not make the list."
    layouts = {
        "plain": ", then ".join,
        "numbered": _numbered,
        "markdown": _table,
        "counted_down": _counted_down,
    }
    yield from ((name, True, layout(right)) for name, layout in layouts.items())
    yield from ((name, False, draw.choice(list(layouts.values()))(order)) for name, order in wrongs.items())


def _numbered(names: list[str]) -> str:
    return "\n".join(f"{place}. {name}" for place, name in enumerate(names, 1))


def _table(names: list[str]) -> str:
    return "| Rank | Name |\n|---|---|\n" + "\n".join(f"| {place} | {name} |" for place, name in enumerate(names, 1))


def _counted_down(names: list[str]) -> str:
    return " ".join(reversed([f"{name} is #{place}." for place, name in enumerate(names, 1)]))
