"""The bank with its proofs, and the judge's calibration on it."""

from collections import Counter
from collections.abc import Iterator

import dagster as dg

from benchouse_pipeline.bank.proofs import PROOFS
from benchouse_pipeline.builds.proving import build_bank, describe_faults
from benchouse_pipeline.errors import CheckFailed
from benchouse_pipeline.grading.calibration import calibrate_on_bank, summary
from benchouse_pipeline.grading.judges import OFFLINE
from benchouse_pipeline.orchestration.dbt_assets import dbt_models
from benchouse_pipeline.orchestration.partitions import SEASONS, build_of, progress_of
from benchouse_pipeline.orchestration.request import Request
from benchouse_pipeline.orchestration.source_assets import ledger, twin


@dg.asset(
    partitions_def=SEASONS,
    deps=[ledger, twin, *(key for key in dbt_models.keys if key.path[0] == "goldens")],
    group_name="bank",
    kinds={"python"},
    output_required=False,
    check_specs=[
        dg.AssetCheckSpec(name, asset="bank", description=claim, blocking=True) for name, claim in PROOFS.items()
    ],
)
def bank(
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
    for proof in proofs:
        metadata: dict[str, str | int] = {
            "season": build.season.id,
            "checked": proof.checked,
            "faults": failed.get(proof.name, "none"),
        }
        yield dg.AssetCheckResult(check_name=proof.name, passed=not proof.faults, metadata=metadata)
    if failed:
        raise CheckFailed(
            f"season {build.season.id} is not proved. "
            + " ".join(f"{name} fails: {why}." for name, why in failed.items())
        )


@dg.asset(partitions_def=SEASONS, deps=[bank], group_name="calibration", kinds={"python"})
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


BANK_ASSETS = (twin, dbt_models, bank, judge_calibration)
