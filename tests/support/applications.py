"""Runs an ASGI application in uvicorn, as its owner would."""

import os
import signal
import subprocess
import sys
from contextlib import contextmanager, suppress

import httpx
from support.servers import eventually, free_port
from support.services import is_listening


@contextmanager
def application(target, *options, **environment):
    """Yield an HTTP client of the application. Leaving the `with` block stops it cleanly."""
    port = free_port()
    command = [sys.executable, "-m", "uvicorn", target, "--port", str(port), "--log-level", "warning", *options]
    with subprocess.Popen(command, env=os.environ | environment, start_new_session=True) as process:
        try:
            eventually(lambda: is_listening(port) or process.poll() is not None, 60)
            with httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False, timeout=30) as http:
                yield http
            process.terminate()
            process.wait(30)
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
