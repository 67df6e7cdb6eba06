import pytest

from benchouse_pipeline.agents.registry import check_agent, find_agent, listed_agents, read_agent
from benchouse_pipeline.errors import BadInput
from benchouse_pipeline.seasons import Season

SEASON = Season(id="toy", seed=1)
SONNET = "name: sonnet\nkind: anthropic\nmodel: claude-sonnet-4-6\n"
MINE = "name: mine\nkind: python\nentry: my_agent.py:answer\n"
SECRET = "sk-ant-0123456789abcdefghij"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("ANTHROPIC_API_KEY", raising=False)
    monkeypatch.delenv("ANTHROPIC_BASE_URL", raising=False)
    (tmp_path / "my_agent.py").write_text("open('imported', 'w')\ndef answer(question, tools): return ''")
    (tmp_path / "sonnet.yml").write_text(SONNET)
    (tmp_path / "mine.yml").write_text(MINE)
    return tmp_path


def with_entries(folder, *names):
    return SEASON.model_copy(update={"entries": tuple(folder / name for name in names)})


def test_a_control_an_entry_and_a_file_are_all_found(folder):
    season = with_entries(folder, "mine.yml")
    assert find_agent("Oracle", season).is_control
    assert find_agent("mine", season) == find_agent("mine.yml", season)
    with pytest.raises(BadInput, match="did you mean 'mine'"):
        find_agent("mien", season)
    with pytest.raises(BadInput, match="give an agent file in YAML"):
        find_agent("my_agent.py", season)
    with pytest.raises(BadInput, match=r"gone\.yml: No such file"):
        find_agent("gone.yml", season)


def test_listing_needs_no_key_and_runs_no_code(folder):
    listed = listed_agents(with_entries(folder, "sonnet.yml", "mine.yml"))
    spenders = {spec.name: spec.can_spend for spec in listed}
    assert spenders == {"oracle": False, "naive": False, "silent": False, "sonnet": True, "mine": True}
    assert not (folder / "imported").exists()
    with pytest.raises(BadInput, match="ANTHROPIC_API_KEY"):
        check_agent(listed[3], SEASON)
    check_agent(listed[4], SEASON)
    assert (folder / "imported").exists()


def test_a_seasons_list_is_checked(folder):
    with pytest.raises(BadInput, match="controls: unknown control 'niave'; did you mean 'naive'"):
        listed_agents(SEASON.model_copy(update={"controls": ("niave",)}))
    (folder / "again.yml").write_text(SONNET)
    with pytest.raises(BadInput, match="also called 'sonnet'"):
        listed_agents(with_entries(folder, "sonnet.yml", "again.yml"))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("name: [", "line 1"),
        ("name: x", "kind: is missing"),
        ("{name: x, kind: antropic}", "did you mean 'anthropic'"),
        ("{name: x, kind: control}", "unknown kind"),
        ("{name: x, kind: anthropic}", "model: is missing"),
        ('{name: x, kind: anthropic, model: "a\\e[2Jb"}', "model: must be one line"),
        (SONNET + "semantic_layr: cube", "did you mean 'semantic_layer'"),
        (SONNET + "base_url: localhost:8080", "base_url: write an address"),
        (SONNET + f"api_key: {SECRET}", "api_key: keys come from the environment"),
        (SONNET + f"semantic_layer: {SECRET}", "keys come from the environment"),
        (SONNET + f"base_url: http://me:{SECRET[3:]}@127.0.0.1", "keys come from the environment"),
        (SONNET.replace("name: sonnet", "name: Oracle"), "built-in control"),
        (SONNET.replace("name: sonnet", "name: ../up"), "name: use up to 64"),
        (MINE.replace(":answer", ""), "entry: write it as"),
        (MINE.replace("my_agent", "gone"), "entry: there is no file"),
        (MINE + "files: [gone.txt]", "files: there is no file"),
    ],
)
def test_a_broken_file_gets_one_line_naming_it(folder, text, cause):
    (folder / "agent.yml").write_text(text)
    with pytest.raises(BadInput) as caught:
        find_agent("agent.yml", SEASON)
    message = str(caught.value)
    assert message.startswith("agent.yml:")
    assert cause in message
    assert "\n" not in message
    assert SECRET[3:] not in message


def test_a_file_as_people_save_it_is_the_same_agent(folder):
    typed = "\ufeff# Ours\r\n\r\nkind: Anthropic\r\nname: sonnet\r\n"
    typed += "model: 'claude-sonnet-4-6 '\r\nsemantic_layer:\r\n"
    (folder / "typed.yml").write_text(typed, encoding="utf-8")
    assert read_agent(folder / "typed.yml") == read_agent(folder / "sonnet.yml")


def test_the_host_is_part_of_the_agent_and_the_port_is_not(folder, monkeypatch):
    spec = read_agent(folder / "sonnet.yml")
    live = spec.fingerprint()
    monkeypatch.setenv("ANTHROPIC_BASE_URL", "http://127.0.0.1:1/v1/")
    local = spec.fingerprint()
    assert spec.url() == "http://127.0.0.1:1"
    monkeypatch.setenv("ANTHROPIC_BASE_URL", "http://127.0.0.1:2")
    assert live != local == spec.fingerprint()


def test_a_sealed_season_refuses_python_without_running_it(folder, monkeypatch):
    sealed = Season(id="toy", commitment="a" * 64)
    with pytest.raises(BadInput, match="no isolation"):
        find_agent("mine.yml", sealed)
    assert not (folder / "imported").exists()
    monkeypatch.setenv("ANTHROPIC_API_KEY", SECRET)
    assert [find_agent(name, sealed).name for name in ("sonnet.yml", "oracle")] == ["sonnet", "oracle"]
