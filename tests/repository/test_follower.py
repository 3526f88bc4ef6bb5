"""A publisher replaces and deletes files between a reader's reading the manifest and its opening them."""

import os
import subprocess
import sys

import pytest
from support.commands import write

from foretype.reports import verify
from foretype.repository.follower import Follower
from foretype.repository.repository import Repository
from foretype.settings import Settings
from foretype.shards.holder import ShardHolder


def run(*words):
    subprocess.run([sys.executable, "-m", "foretype", *words], check=True, capture_output=True)


def import_again():
    run("import", write("shop.csv", "id,title\n2,oak table\n"), "--kind", "products", "--replace")


def block():
    run("block", "lamp")


@pytest.fixture
def repository(foretype):
    foretype.load("id,title\n1,oak lamp\n2,oak table\n", "--kind", "products", name="shop.csv")
    foretype("block", "gun")
    repository = Settings().location().open()
    for name in repository.manifest("default").files:
        if name.endswith(".rules"):
            os.utime(repository.files.local(f"default/{name}"), (0, 0))  # so that it is deleted when it is replaced
    return repository


@pytest.fixture
def meanwhile(monkeypatch):
    """Return a function that has `publish` run just after the next reading of a manifest."""
    read = Repository.manifest

    def arrange(publish):
        def overtaken(self, collection):
            monkeypatch.setattr(Repository, "manifest", read)
            manifest = read(self, collection)
            publish()
            assert manifest.files - self.files.written(collection).keys()
            return manifest

        monkeypatch.setattr(Repository, "manifest", overtaken)

    return arrange


@pytest.mark.parametrize("publish", [import_again, block])
def test_a_command_answers_from_the_new_files(foretype, repository, meanwhile, publish):
    meanwhile(publish)
    assert foretype.ids("oak") == ["2"]


@pytest.mark.parametrize("publish", [import_again, block])
def test_verify_finds_no_damage(foretype, repository, meanwhile, monkeypatch, publish):
    check_snapshot = verify._check_snapshot

    def check_and_publish(*given):
        yield from check_snapshot(*given)
        meanwhile(publish)

    monkeypatch.setattr(verify, "_check_snapshot", check_and_publish)
    assert foretype("verify").count("Snapshot 1 is whole") == 1


@pytest.mark.parametrize("publish", [import_again, block])
def test_a_worker_loads_the_new_files_and_logs_no_error(repository, meanwhile, caplog, publish):
    meanwhile(publish)
    follower = Follower(repository)
    follower.poll()
    served, manifest = follower.served["default"], repository.manifest("default")
    assert (served.products, served.rules_entry, caplog.text) == (manifest.products, manifest.rules, "")


def test_a_shard_reader_loads_the_new_rules(foretype, repository, meanwhile, caplog):
    for _ in range(2):
        foretype("build", "--shards", 2)
    meanwhile(block)
    holder = ShardHolder(repository, 0)
    holder.poll()
    shards = {each.shards[0].file for each in repository.manifest("default").snapshots[-2:]}
    assert (holder.sources.keys(), caplog.text) == (shards, "")


def test_a_missing_file_that_is_still_published_is_reported(foretype, repository):
    repository.files.delete(f"default/{repository.manifest('default').products.base[0].file}")
    assert "it is missing" in foretype.fails("suggest", "oak")
    assert "it is missing" in foretype.fails("verify")
