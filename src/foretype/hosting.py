"""Turns the settings into what the public routes need, for `foretype serve` and for the ASGI application alike."""

import fcntl
import os
import threading
from dataclasses import fields
from typing import Any

from foretype.common import extras
from foretype.events.kafka import Sender
from foretype.public.options import Options
from foretype.settings import Settings


def check_extras(settings: Settings) -> None:
    """Raise `ForetypeError` if a needed optional package is missing, or if the Kafka options are invalid.

    Checking here gives one clear error, instead of a failure in each worker as it starts.
    """
    if settings.index:
        extras.require("redis", "redis", "The Redis prefix index")
    if settings.shard_url:
        extras.require("aiohttp", "shards", "The setting shard_url")
    if settings.kafka:
        Sender(settings.kafka_cluster())


def public_options(settings: Settings, *, has_control: bool) -> Options:
    """Return the public port's options. Most are copied from the settings of the same name."""
    # Only a control loop on the same machine can move events from a reader's spool to the store. A reader that runs no
    # control loop, and has the setting `repository` or `index`, is assumed to be on another machine. It accepts events
    # only if it can send them to Kafka.
    is_apart = not has_control and bool(settings.repository or settings.index)
    derived: dict[str, Any] = {
        "repository": settings.location(),
        "kafka": settings.kafka_cluster() if settings.kafka else None,
        "takes_events": bool(settings.kafka) or not is_apart,
        "trusted_proxies": settings.proxies(),
        "serves_metrics": not has_control,
    }
    return Options(
        **{field.name: getattr(settings, field.name) for field in fields(Options) if field.name not in derived},
        **derived,
    )


def start_mirror(settings: Settings) -> None:
    """If the repository is a bucket, keep a local copy of it for as long as this process lives.

    Of several processes that share a data folder, one does the copying, and another takes over when that one ends.
    """
    if not settings.location().is_bucket or settings.index:
        return
    from foretype.repository.mirror import Mirror

    mirror = Mirror(settings.location(), [settings.shard] if settings.shard_url else None)
    (path := settings.location().beside("mirror").with_suffix(".lock")).parent.mkdir(parents=True, exist_ok=True)
    lock = os.open(path, os.O_CREAT | os.O_RDWR, 0o600)

    def copy(flags: int = 0) -> None:
        fcntl.flock(lock, fcntl.LOCK_EX | flags)
        mirror.start()

    try:
        copy(fcntl.LOCK_NB)
    except BlockingIOError:
        threading.Thread(target=copy, daemon=True).start()
