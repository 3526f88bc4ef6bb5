"""Starts the processes of `foretype serve`: the workers, the control loop, the Kafka consumer and the admin port."""

import logging.config
import shlex
import signal
import sys
import threading
import time
from contextlib import ExitStack, closing, suppress
from http.client import HTTPConnection

from foretype import hosting
from foretype.common import logs, processes
from foretype.common.data_folder import protect
from foretype.errors import ForetypeError
from foretype.public import server
from foretype.settings import Settings
from foretype.suggest.counters import CounterFiles


def claim_ports(settings: Settings, only: str | None) -> set[str]:
    """Check that the ports are free, and return the services to run, out of "public", "control" and "admin".

    Call this before a long import, so that a busy port is reported at once. A busy admin port is an error if the owner
    chose that port or gave `--only`. Otherwise the admin service is left out, with a warning.
    """
    services = {"read": {"public"}, "control": {"control", "admin"}}.get(only or "", {"public", "control", "admin"})
    if "public" in services:
        server.listen(settings.host, settings.port).close()
    if "admin" in services:
        try:
            if "public" in services and settings.admin_port == settings.port:
                raise ForetypeError(f"The admin port can't be the public one, {settings.port}. Give --admin-port.")
            server.listen(settings.admin_host, settings.admin_port, "--admin-port").close()
        except ForetypeError as error:
            if "admin_port" in settings.model_fields_set or only:
                raise
            print(f"Serving without the admin port. {error}", file=sys.stderr)
            services.remove("admin")
    return services


def run(settings: Settings, services: set[str], greeting: str = "", api_key: str = "") -> None:
    """Run the services until SIGTERM or SIGINT arrives.

    `greeting` is printed once the ports are listening. `api_key` is added to the printed link to the console, so that
    opening the link signs the owner in.
    """
    logging.config.dictConfig(logs.CONFIGURATION)
    # Ignore a failure to create the data folder or make it private, so that a reader can start on a read-only disk.
    with suppress(OSError):
        protect(settings.data)
    if services >= {"public", "control"}:
        CounterFiles(settings.data).clear()
    threading.Thread(target=_announce, args=(settings, services, greeting, api_key), daemon=True).start()
    received: list[int] = []
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda number, _: received.append(number))
    with ExitStack() as running:
        for name, target, wanted in (
            ("control", _run_control, "control" in services),
            ("Kafka", _run_consumer, "control" in services and settings.kafka),
            ("admin", _run_admin, "admin" in services),
        ):
            if wanted:
                running.enter_context(processes.kept_alive(name, target, settings))
        if "public" in services:
            hosting.start_mirror(settings)
        if "public" in services and not received:
            options = hosting.public_options(settings, has_control="control" in services)
            running.enter_context(server.running(options, settings.host, settings.port, settings.workers))
        # A signal may reach any thread, but its handler runs only when this one wakes. So don't wait on a lock.
        while not received:
            time.sleep(0.1)


def _run_consumer(settings: Settings) -> None:
    from foretype.ingest.streams.kafka import Consumer
    from foretype.store.workspace import open_workspace

    processes.yield_to_keystrokes()
    processes.collect_garbage_seldom()
    # Exit cleanly on SIGTERM. The consumer then tells Kafka that it is leaving its group, and the other consumers take
    # over its partitions at once.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    with open_workspace(settings, create=True) as workspace:
        Consumer(settings, workspace.store, workspace.collections).run()


def _run_control(settings: Settings) -> None:
    from foretype.control import loop

    processes.yield_to_keystrokes()
    loop.run(settings)


def _run_admin(settings: Settings) -> None:
    from foretype.admin import app

    processes.yield_to_keystrokes()
    app.run(settings)


def _announce(settings: Settings, services: set[str], greeting: str, api_key: str) -> None:
    """Print each port's address as soon as that port answers."""
    lines = []
    if "public" in services:
        address = _once_listening(settings.host, settings.port)
        # Print the public port's address without waiting for the admin port, which stays closed for as long as the
        # store is unreachable.
        print(f"Type at {address}\nSuggestions: {address}api/v1/autocomplete?q=", flush=True)
    if "admin" in services:
        console = f"{_once_listening(settings.admin_host, settings.admin_port)}console/"
        data = shlex.quote(str(settings.data.absolute()))
        way_in = (
            f"#key={api_key}" if api_key else f"\n  For its key: foretype keys create me --scope admin --data {data}"
        )
        lines.append(f"Console: {console}{way_in}")
    print("\n".join(filter(None, [*lines, greeting, "Ctrl+C stops."])), flush=True)


def _once_listening(host: str, port: int) -> str:
    """Wait until the port answers a request, and return its URL."""
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    while True:
        try:
            with closing(HTTPConnection(host, port)) as connection:
                connection.request("HEAD", "/healthz")
                connection.getresponse()
            return f"http://{f'[{host}]' if ':' in host else host}:{port}/"
        except OSError:
            time.sleep(0.05)
