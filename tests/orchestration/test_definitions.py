import dagster as dg
import pytest

from benchouse_pipeline.bank.proofs import PROOFS


@pytest.fixture(scope="module")
def definitions(dbt_home, project):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("BENCHOUSE_HOME", str(dbt_home.root))
        from benchouse_pipeline.orchestration import definitions
    return definitions


def test_the_graph_reads_like_the_data_flow(definitions):
    dg.Definitions.validate_loadable(definitions.defs)
    graph = definitions.defs.resolve_asset_graph()
    edges = {
        (graph.get(parent).group_name, node.group_name) for node in graph.asset_nodes for parent in node.parent_keys
    }
    assert {edge for edge in edges if edge[0] != edge[1]} == {
        ("season", "ledger"),
        ("ledger", "warehouse"),
        ("warehouse", "staging"),
        ("warehouse", "reference_layer"),
        ("staging", "reference_layer"),
        ("reference_layer", "goldens"),
        ("ledger", "bank"),
        ("warehouse", "bank"),
        ("goldens", "bank"),
        ("bank", "calibration"),
        ("bank", "runs"),
        ("runs", "grading"),
        ("calibration", "grading"),
        ("grading", "leaderboard"),
        ("bank", "audit"),
        ("leaderboard", "audit"),
    }
    assert {check.name for check in graph.asset_check_keys if graph.get_check_spec(check).blocking} == set(PROOFS)


def test_a_new_file_becomes_a_partition_and_a_broken_one_stops_no_other(definitions, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "seasons").mkdir()
    (tmp_path / "seasons/spring.yml").write_text("seed: 1\nentries: [../model.yml]")
    (tmp_path / "model.yml").write_text("{name: sonnet, kind: anthropic, model: claude-sonnet-4-6}")
    (tmp_path / "seasons/broken.yml").write_text("sede: 1")
    with dg.instance_for_test() as instance:
        instance.add_dynamic_partitions("season", ["practice"])
        result = definitions.watch_seasons(dg.build_sensor_context(instance=instance))
    added = {request.partitions_def_name: set(request.partition_keys) for request in result.dynamic_partitions_requests}
    assert added == {
        "season": {"spring", "2026-S2", "contoso-2026.1"},
        "agent": {"oracle", "naive", "silent", "refuser", "vandal", "sonnet"},
    }
    assert result.run_requests == []
    assert "did you mean 'seed'" in result.skip_reason.skip_message


def test_an_agent_that_the_season_does_not_list_is_not_run(definitions, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with dg.instance_for_test() as instance:
        instance.add_dynamic_partitions("season", ["practice"])
        instance.add_dynamic_partitions("agent", ["sonnet"])
        job = definitions.defs.resolve_job_def("run_agent")
        result = job.execute_in_process(instance=instance, partition_key=definitions.run_key("practice", "sonnet"))
    assert result.success
    assert result.get_asset_materialization_events() == []
    assert not (tmp_path / ".benchouse").exists()


@pytest.mark.integration
def test_the_jobs_and_the_sensor_take_a_contoso_season_to_the_board(definitions, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("BENCHOUSE_HOME", str(tmp_path / "home"))
    (tmp_path / "seasons").mkdir()
    (tmp_path / "seasons/shop.yml").write_text(
        "{suite: contoso, seed: 1, scale: 0.05, questions: 8, controls: [oracle]}"
    )
    with dg.instance_for_test() as instance:
        instance.add_dynamic_partitions("season", ["shop"])
        instance.add_dynamic_partitions("agent", ["oracle"])
        building = definitions.defs.resolve_job_def("build_season")
        checks = building.execute_in_process(instance=instance, partition_key="shop").get_asset_check_evaluations()
        [request] = definitions.watch_seasons(dg.build_sensor_context(instance=instance)).run_requests
        result = definitions.defs.resolve_job_def("run_agent").execute_in_process(
            instance=instance,
            partition_key=request.partition_key,
            tags=request.tags,
            resources={"board": definitions.board_resource(definitions.Home.from_env())},
        )
    assert {check.check_name: check.metadata["checked"].value for check in checks}["reference_sql_gives_golden"] == 7
    assert result.asset_materializations_for_node("verdicts")[0].metadata["right"].value == 24
