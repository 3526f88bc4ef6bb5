"""The README's commands, the manual's links, and the first things that a stranger types."""

import os
import re
import signal
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from support.servers import eventually, free_port
from support.services import ROOT, is_listening, program

from foretype.cli.app import app

pytestmark = pytest.mark.slow

README = (ROOT / "README.md").read_text(encoding="utf-8")
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", ROOT / "CONTRIBUTING.md", *(ROOT / "docs").glob("*.md")]


def blocks(language, page=README):
    return re.findall(f"```{language}\n(.*?)```", page, re.DOTALL)


@pytest.mark.parametrize("block", [each for each in blocks("sh") if "foretype" in each], ids=lambda each: each[:30])
def test_the_readmes_commands_work_and_print_what_it_says(foretype, stack, block):
    """As they stand, but in this environment, which `uv run` would only make again, and on ports that are free."""
    port, printed = free_port(), ""
    ports = {"FORETYPE_PORT": str(port), "FORETYPE_ADMIN_PORT": str(free_port())}
    environment = os.environ | ports | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}", "no_proxy": "*"}
    for line in block.replace("pip install uv && ", "").replace("uv run ", "").replace("8080", str(port)).splitlines():
        if line.startswith("# "):
            assert line.removeprefix("# ") in printed
        elif re.match("foretype (serve|demo)", line):
            server = subprocess.Popen(line, shell=True, env=environment, start_new_session=True)
            stack.callback(server.wait)
            stack.callback(os.killpg, server.pid, signal.SIGTERM)
            eventually(lambda server=server: is_listening(port) or server.poll() is not None, 60)
            assert server.poll() is None
        else:
            program(line.split()[0], str(Path(sys.executable).parent))
            printed = subprocess.run(
                line, shell=True, env=environment, check=True, capture_output=True, text=True
            ).stdout


def test_the_readmes_python_prints_what_it_says(capsys):
    [code] = blocks("python")
    exec(code, {})
    assert capsys.readouterr().out.strip() == code.rpartition("# ")[2].strip()


def test_ci_runs_the_readmes_test_command():
    [command] = [each for each in blocks("sh") if "pytest" in each]
    assert command in (ROOT / ".ci/run").read_text()


def test_running_the_program_installs_no_tool_for_tests():
    assert tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["uv"]["default-groups"] == []
    assert [each for each in blocks("sh") if "uv run foretype" in each and "--group" in each] == []


def test_cis_second_run_takes_exactly_the_tests_that_its_first_skipped(tmp_path):
    (tmp_path / "test_some.py").write_text(
        "import os, pytest\n"
        "def test_plain(): pass\n"
        "@pytest.mark.parametrize('text', ['đồ chơi'])\n"
        "def test_extra(text): os.environ.get('EXTRA') or pytest.skip()\n",
        encoding="utf-8",
    )
    (tmp_path / "test_whole.py").write_text(
        "import os, pytest\nos.environ.get('EXTRA') or pytest.skip(allow_module_level=True)\ndef test_it(): pass\n"
    )

    def run(option, extra):
        environment = os.environ | {"PYTHONPATH": str(ROOT / "tests"), "PYTEST_ADDOPTS": "", "EXTRA": extra}
        command = [sys.executable, "-m", "pytest", "-q", "-p", "support.skips", f"{option}=skipped"]
        done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
        return done.returncode, done.stdout.splitlines()[-1].partition(" in ")[0]

    assert run("--record-skips", "") == (0, "1 passed, 2 skipped")
    assert run("--only-skips", "yes") == (0, "2 passed, 1 deselected")
    assert run("--only-skips", "") == (1, "2 skipped, 1 deselected")


def test_every_command_is_in_the_manual_and_every_link_leads_somewhere():
    table = (ROOT / "docs/operations.md").read_text(encoding="utf-8")
    assert [each.name for each in app.registered_commands if not re.search(f"`{each.name}[` ]", table)] == []
    for page in PAGES:
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
            target = page.parent / path if path else page
            assert target.exists(), (page.name, path)
            headings = re.findall("^#+ (.*)", target.read_text(encoding="utf-8"), re.M) if anchor else [""]
            assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings], (
                page.name,
                anchor,
            )


@pytest.mark.parametrize("start", [["-c", "import foretype"], ["-m", "foretype", "--help"]])
def test_importing_it_and_asking_for_help_load_no_large_library(start):
    loaded = subprocess.run(
        [sys.executable, "-X", "importtime", *start], capture_output=True, text=True, check=True
    ).stderr
    assert not re.findall(r"\| +(numpy|arro3|sqlalchemy|pydantic|fastapi|uvloop|rich|asyncio)$", loaded, re.M)


def test_what_the_manual_says_of_moving_from_another_suggester(foretype):
    Path("suggestions.json").write_text(
        '[{"query": "red dress", "popularity": 2, "nb_words": 2, "objectID": "red dress"}]'
    )
    hits = (
        '{"_source": {"suggest": {"input": ["Television", "tv"], "weight": 34, "contexts": {"category": ["video"]}}}}'
    )
    Path("dump.jsonl").write_text(
        hits + '\n{"_source": {"suggest": "lamp"}}\n{"_source": {"suggest": ["lid", "cover"]}}\n'
    )
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    Path("dictionary.txt").write_text("oak desk\t7\n")
    for block in blocks("sh", (ROOT / "docs/moving.md").read_text(encoding="utf-8")):
        subprocess.run(["bash", "-ec", block], env=environment, check=True)
    assert foretype.scores() == {"Television": 34, "oak desk": 7, "red dress": 2, "lamp": 1, "lid": 1}
    assert (foretype.texts("tv", "--category", "video"), foretype.texts("cov")) == (["Television"], ["lid"])
