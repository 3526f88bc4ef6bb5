"""Fixtures that tests in every folder can use. The helpers behind them are in `support/`."""

import os
from contextlib import ExitStack
from pathlib import Path

import pytest
from support import services
from support.clusters import Cluster
from support.commands import CommandLine
from support.feeds import Shop
from support.servers import Server

from foretype.store import open_store


@pytest.fixture
def foretype(tmp_path, monkeypatch, capsys):
    """Return a `CommandLine` that runs in an empty folder, with no `FORETYPE_*` variables set."""
    monkeypatch.chdir(tmp_path)
    for name in [name for name in os.environ if name.startswith("FORETYPE_")]:
        monkeypatch.delenv(name)
    return CommandLine(monkeypatch, capsys)


@pytest.fixture
def serve(foretype, tmp_path):
    """Yield a function that starts a real server in the `foretype` fixture's folder, and waits until it is ready."""
    started = []

    def start(*words, command="serve", **settings):
        started.append(Server(tmp_path, command, words, settings))
        return started[-1].wait_until_ready()

    yield start
    for server in started:
        server.close()


@pytest.fixture(scope="session")
def postgres():
    with services.Postgres() as started:
        yield started


@pytest.fixture(scope="session")
def s3():
    with services.S3() as started:
        yield started


@pytest.fixture(params=["sqlite", pytest.param("postgres", marks=pytest.mark.cluster)])
def each_store(request, foretype, monkeypatch):
    """Run the test once on SQLite and once on PostgreSQL. Return a function that runs SQL on the store in use."""
    url = request.getfixturevalue("postgres").database() if request.param == "postgres" else ""
    monkeypatch.setenv("FORETYPE_STORE", url)

    def query(statement):
        with open_store(Path("foretype-data"), url) as store, store.writing() as connection:
            result = connection.exec_driver_sql(statement)
            return [tuple(row) for row in result] if result.returns_rows else []

    return query


@pytest.fixture(scope="module")
def browser():
    from support.browser import chromium

    with chromium() as started:
        yield started


@pytest.fixture(scope="session")
def kafka():
    with services.Kafka() as started:
        yield started


@pytest.fixture
def stack():
    with ExitStack() as started:
        yield started


@pytest.fixture
def cluster(foretype, stack, tmp_path, monkeypatch):
    """Return a function that makes a `Cluster`. Its settings apply to the nodes and to the `foretype` fixture."""
    return lambda **settings: Cluster(stack, tmp_path, monkeypatch, settings)


@pytest.fixture
def shop(stack):
    return stack.enter_context(Shop())


@pytest.fixture
def redis(stack):
    return stack.enter_context(services.Redis())


@pytest.fixture
def admin(foretype):
    """Yield a client of the admin API, for a collection that has two phrases."""
    from support.admin import admin_client

    foretype.load("text,weight\nlamp,2\nwater gun,1\n")
    with admin_client(foretype) as client:
        yield client


def pytest_collection_modifyitems(items):
    """Mark as slow the end-to-end tests, and the tests that start a server, a cluster or the S3 emulator."""
    for item in items:
        if {"serve", "cluster", "s3"} & set(item.fixturenames) or item.path.parent.name == "e2e":
            item.add_marker(pytest.mark.slow)
