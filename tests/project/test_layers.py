import graphlib
import re
import subprocess
import sys
import tomllib

from support.modules import SOURCES
from support.services import ROOT


def test_a_read_worker_loads_no_heavy_library():
    heavy = "{'numpy', 'arro3', 'sqlalchemy', 'pydantic', 'typer'}"
    script = f"import sys, foretype.public.app; print(sorted({heavy} & set(sys.modules)))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "[]\n"


def imports_of(path):
    """The modules that a file imports or cimports, with those of the .pxd that goes with it."""
    text = "".join(each.read_text(encoding="utf-8") for each in {path, path.with_suffix(".pxd")} if each.exists())
    for module, names in re.findall(r"^ *from (foretype[\w.]*) c?import (\([^)]*\)|.*)", text, re.M):
        yield from ({f"{module}.{name}" for name in re.findall(r"\w+", names)} & SOURCES.keys()) or [module]


def test_compiled_modules_keep_to_the_layers_and_are_in_no_circle():
    """import-linter checks the same of the Python modules, but can't read these."""
    contract = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["importlinter"]["contracts"][0]
    depth = {name: contract["layers"].index(name.split(".")[1]) for name in SOURCES if "." in name}
    graph = {name: set(imports_of(SOURCES[name])) - {name} for name in depth}
    assert "foretype.index._tables" in graph["foretype.index._hits"]
    assert [(name, other) for name in graph for other in graph[name] if depth[other] < depth[name]] == []
    graphlib.TopologicalSorter(graph).prepare()  # raises CycleError


def test_each_test_file_is_named_after_a_module():
    names = [
        ".".join(["foretype", *path.parent.relative_to(ROOT / "tests").parts, ""]) + "{}" + path.stem[len("test_") :]
        for path in (ROOT / "tests").rglob("test_*.py")
        if path.parent.name not in ("e2e", "project")
    ]
    modules = {*SOURCES, "foretype.public.widget"}  # the widget is in JavaScript
    assert [name.format("") for name in names if not {name.format(""), name.format("_")} & modules] == []
