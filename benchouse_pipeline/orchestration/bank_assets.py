"""The bank with its proofs, and the judge's calibration on it."""

from collections import Counter
from collections.abc import Iterable, Iterator

import dagster as dg

from benchouse_pipeline.bank.proofs import PROOFS
from benchouse_pipeline.builds.proving import build_bank, describe_faults
from benchouse_pipeline.errors import CheckFailed
from benchouse_pipeline.grading.calibration import calibrate_on_bank, summary
from benchouse_pipeline.grading.judges import OFFLINE
from benchouse_pipeline.orchestration.partitions import SEASONS, build_of, progress_of
from benchouse_pipeline.orchestration.request import Request
from benchouse_pipeline.orchestration.source_assets import ledger, twin


def _bank(
    context: dg.AssetExecutionContext, request: dg.ResourceParam[Request]
) -> Iterator[dg.MaterializeResult[None] | dg.AssetCheckResult]:
    """The season's questions and goldens. It exists only once every proof has passed."""
    build = build_of(context, request)
    proofs = build_bank(build, progress_of(context, request, "Proving the goldens"))
    failed = {proof.name: describe_faults(build, proof) for proof in proofs if proof.faults}
    if not failed:
        proved = build.proved().bank
        yield dg.MaterializeResult(
            metadata={
                "version": proved.version,
                "warehouse_fingerprint": proved.warehouse_fingerprint,
                "questions": len(proved.questions),
                "templates": len({question.template for question in proved.questions}),
                "tiers": dict(Counter(str(question.tier) for question in proved.questions)),
                "moved_by_a_trap": sum(bool(question.traps) for question in proved.questions),
            }
        )
    # A suite with no traps, causes or reference layer has nothing of those to check.
    checked = dict.fromkeys(PROOFS, 0) | {proof.name: proof.checked for proof in proofs}
    for name, count in checked.items():
        metadata: dict[str, str | int] = {
            "season": build.season.id,
            "checked": count,
            "faults": failed.get(name, "none"),
        }
        yield dg.AssetCheckResult(check_name=name, passed=name not in failed, metadata=metadata)
    if failed:
        raise CheckFailed(
            f"season {build.season.id} is not proved. "
            + " ".join(f"{name} fails: {why}." for name, why in failed.items())
        )


@dg.asset(partitions_def=SEASONS, deps=["bank"], group_name="calibration", kinds={"python"})
def judge_calibration(
    context: dg.AssetExecutionContext, request: dg.ResourceParam[Request]
) -> dg.MaterializeResult[None]:
    """The offline judge, measured on this bank's perturbed goldens.

    A model judge costs money, so it is measured when it first grades a run, and that run's verdicts show the result.
    """
    build = build_of(context, request)
    measured = calibrate_on_bank(
        build.home, build.proved(), OFFLINE, progress=progress_of(context, request, "Measuring the judge")
    )
    return dg.MaterializeResult(metadata=summary(measured))  # type: ignore[arg-type]


def bank_assets(goldens: Iterable[dg.AssetKey] = ()) -> tuple[dg.AssetsDefinition, ...]:
    """Naming dbt's `goldens` takes a compiled project, which a suite without them should not wait for."""
    bank = dg.asset(
        name="bank",
        partitions_def=SEASONS,
        deps=[ledger, twin, *goldens],
        group_name="bank",
        kinds={"python"},
        output_required=False,
        check_specs=[
            dg.AssetCheckSpec(name, asset="bank", description=claim, blocking=True) for name, claim in PROOFS.items()
        ],
    )(_bank)
    return twin, bank, judge_calibration
