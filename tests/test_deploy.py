"""The files in deploy/, as far as they can be checked with no Docker engine. test_cluster.py runs the nginx one."""

import re
import subprocess
import sys
import tomllib
from pathlib import Path

import kubernetes_validate
import pytest
import yaml
from services import ROOT

from foretype.settings import Settings

DEPLOY = ROOT / "deploy"


def test_the_compose_file_fits_the_specification_and_has_the_readers_that_nginx_names():
    check = [Path(sys.executable).with_name("check-jsonschema"), "--builtin-schema", "vendor.compose-spec"]
    done = subprocess.run([*check, DEPLOY / "compose.yaml"], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
    named = set(re.findall(r"server ([\w-]+):8080", (DEPLOY / "nginx.conf").read_text()))
    assert named < set(yaml.safe_load((DEPLOY / "compose.yaml").read_text())["services"])


@pytest.mark.parametrize("name", yaml.safe_load((DEPLOY / "kubernetes/kustomization.yaml").read_text())["resources"])
def test_each_manifest_fits_kubernetes_schemas_strictly(name):
    for document in yaml.safe_load_all((DEPLOY / "kubernetes" / name).read_text()):
        assert kubernetes_validate.validate(document, "1.31", strict=True)


def test_the_workflow_that_builds_wheels_fits_its_schema():
    check = [Path(sys.executable).with_name("check-jsonschema"), "--builtin-schema", "vendor.github-workflows"]
    done = subprocess.run([*check, ROOT / ".github/workflows/wheels.yml"], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


def test_every_variable_is_a_setting():
    written = "".join(path.read_text() for path in DEPLOY.rglob("*") if path.is_file())
    assert {name.lower() for name in re.findall(r"FORETYPE_(\w+)", written)} <= set(Settings.model_fields)


def test_the_dockerfile_copies_files_and_names_extras_that_exist():
    dockerfile = (DEPLOY / "Dockerfile").read_text()
    copied = [name for line in re.findall(r"^COPY (?!--)(.*) \S+$", dockerfile, re.M) for name in line.split()]
    assert all((ROOT / name).exists() and f"!{name}\n" in (ROOT / ".dockerignore").read_text() for name in copied)
    extras = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["optional-dependencies"]
    assert set(re.search(r"EXTRAS=(\S+)", dockerfile)[1].split(",")) <= set(extras)
