"""The files in deploy/, as far as they can be checked with no Docker engine. test_cluster.py runs the nginx one."""

import re
import shutil
import ssl
import subprocess
import sys
import tomllib
from pathlib import Path

import httpx
import kubernetes_validate
import pytest
import yaml
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from support.commands import write
from support.servers import eventually, free_port
from support.services import ROOT, Nginx, program

from foretype.settings import Settings

DEPLOY = ROOT / "deploy"
PYPROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())
EXTRAS = PYPROJECT["project"]["optional-dependencies"]
REQUIREMENTS = [
    Requirement(each)
    for listed in (PYPROJECT["project"]["dependencies"], *EXTRAS.values(), PYPROJECT["build-system"]["requires"])
    for each in listed
]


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


@pytest.mark.parametrize("name", ["wheels.yml", "checks.yml"])
def test_each_workflow_fits_its_schema(name):
    check = [Path(sys.executable).with_name("check-jsonschema"), "--builtin-schema", "vendor.github-workflows"]
    done = subprocess.run([*check, ROOT / ".github/workflows" / name], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


def test_every_variable_is_a_setting():
    written = "".join(path.read_text() for path in DEPLOY.rglob("*") if path.is_file())
    assert {name.lower() for name in re.findall(r"FORETYPE_(\w+)", written)} <= set(Settings.model_fields)


def test_the_dockerfile_copies_files_and_names_extras_that_exist():
    dockerfile = (DEPLOY / "Dockerfile").read_text()
    copied = [name for line in re.findall(r"^COPY (?!--)(.*) \S+$", dockerfile, re.M) for name in line.split()]
    assert all((ROOT / name).exists() and f"!{name}\n" in (ROOT / ".dockerignore").read_text() for name in copied)
    assert set(re.search(r"EXTRAS=(\S+)", dockerfile)[1].split(",")) <= set(EXTRAS)


def test_every_dependency_has_an_upper_bound():
    assert [str(each) for each in REQUIREMENTS if "<" not in {bound.operator for bound in each.specifier}] == []


def test_the_image_installs_pinned_versions_that_agree_with_the_project_and_name_no_registry():
    installs = re.findall("pip install.*", (DEPLOY / "Dockerfile").read_text())
    assert {"--constraint requirements.txt" in line for line in installs} == {True}
    lines = [line for line in (DEPLOY / "requirements.txt").read_text().splitlines() if not line.startswith("#")]
    assert [line for line in lines if not re.fullmatch(r"[\w.-]+==[\w.]+( ; [^/]+)?", line)] == []
    pins = [line.partition(" ;")[0].split("==") for line in lines]
    for each in REQUIREMENTS:
        versions = [version for name, version in pins if name == canonicalize_name(each.name)]
        assert versions and all(version in each.specifier for version in versions), f"{each}: run .ci/pin"


@pytest.mark.cluster
def test_the_unit_s_command_serves_behind_the_tls_proxy_and_stops_cleanly(foretype, stack, tmp_path):
    unit = (DEPLOY / "foretype.service").read_text().replace("/opt/foretype/bin", str(Path(sys.executable).parent))
    if checker := shutil.which("systemd-analyze"):
        done = subprocess.run([checker, "verify", write("foretype.service", unit)], capture_output=True, text=True)
        assert (done.returncode, "foretype.service" in done.stderr) == (0, False), done.stderr
    foretype.load("text\nlamp\n")
    write("foretype.toml", f"port = {(port := free_port())}\nadmin_port = {free_port()}\n")
    service = stack.enter_context(subprocess.Popen(re.search("ExecStart=(.*)", unit)[1].split()))
    stack.callback(service.terminate)
    certify = "req -x509 -newkey rsa:2048 -nodes -keyout privkey.pem -out fullchain.pem -subj /CN=shop -addext"
    subprocess.run([program("openssl"), *certify.split(), "subjectAltName=IP:127.0.0.1"], check=True)
    proxy = Nginx({"127.0.0.1": port}, "nginx-tls.conf", {"/etc/letsencrypt/live/suggest.shop.example": tmp_path})
    url, trust = (
        stack.enter_context(proxy).url.replace("http", "https"),
        ssl.create_default_context(cafile="fullchain.pem"),
    )
    with httpx.Client(base_url=url, verify=trust, trust_env=False) as http:
        eventually(lambda: http.get("/autocomplete?q=la").text == '["lamp"]')
        assert (http.get("/widget.js").headers["content-encoding"], http.get("/metrics").status_code) == ("gzip", 404)
        for forged in range(3):
            http.post("/api/v1/events", json={"query": "wool"}, headers={"x-forwarded-for": f"198.51.100.{forged}"})
    eventually(lambda: "1 of 3 browsers" in foretype("explain", "w", "wool"))
    service.terminate()
    assert service.wait(20) == 0
