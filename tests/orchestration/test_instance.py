import yaml

from benchouse_pipeline.home import Home
from benchouse_pipeline.orchestration.instance import dagster_home


def test_an_operators_settings_are_kept_and_gain_those_that_they_lack(tmp_path):
    shipped = yaml.safe_load((dagster_home(Home(tmp_path / "new")) / "dagster.yaml").read_text())
    assert shipped["compute_logs"]["class"] == "NoOpComputeLogManager"
    home, theirs = Home(tmp_path / "old"), "# Mine.\nconcurrency:\n  runs:\n    max_concurrent_runs: 7"
    home.dagster.mkdir(parents=True)
    (home.dagster / "dagster.yaml").write_text(theirs)
    for _ in range(2):
        settings = (dagster_home(home) / "dagster.yaml").read_text()
        assert settings.startswith(theirs)
        assert settings.count("compute_logs") == 1
        assert yaml.safe_load(settings) == shipped | yaml.safe_load(theirs)
