"""Logging, with one JSON object on each line. Callers must never log anything that a visitor typed."""

import json
import logging
import traceback
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any

from foretype.errors import ForetypeError


class JsonLines(logging.Formatter):
    """A log formatter that writes each record as one line of JSON."""

    def format(self, record: logging.LogRecord) -> str:
        entry = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "process": record.process,
            "message": record.getMessage(),
            **getattr(record, "fields", {}),
        }
        if record.exc_info and record.exc_info[0]:
            # Log the exception's type and stack, but not its message, which may quote a visitor's input.
            entry |= {"error": record.exc_info[0].__name__, "stack": traceback.format_tb(record.exc_info[2])}
        return json.dumps(entry, ensure_ascii=False)


class Attempts:
    """Logs the failures of work that is retried, without repeating the same error on every retry."""

    def __init__(self) -> None:
        self._complaints: dict[str, str] = {}  # maps each task's name to the last error that was logged for it

    def make(self, work: str, step: Callable[[], object]) -> bool:
        """Run `step`, and return whether it succeeded.

        `work` names the task in the log. A failure is logged unless it repeats the task's previous error. The first
        success after a failure is also logged.
        """
        try:
            step()
        except Exception as error:
            self.complain(work, error)
            return False
        if self._complaints.pop(work, None) is not None:
            logging.getLogger("foretype").info("%s works again.", work)
        return True

    def complain(self, work: str, cause: Exception | str) -> None:
        """Log that the work failed, unless its last failure had the same cause."""
        if self._complaints.get(work) != str(cause):
            self._complaints[work] = str(cause)
            expected = isinstance(cause, ForetypeError | OSError | str)
            logging.getLogger("foretype").error("%s failed. %s", work, cause if expected else "", exc_info=not expected)


CONFIGURATION: dict[str, Any] = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"json": {"()": f"{__name__}.JsonLines"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "json", "stream": "ext://sys.stderr"}},
    "loggers": {
        "foretype": {"handlers": ["stderr"], "level": "INFO", "propagate": False},
        "uvicorn": {"handlers": ["stderr"], "level": "ERROR", "propagate": False},
    },
}
