"""Parsing a binary format in a child process, with limits on memory, time and output that depend on the file's size.

A workbook or Parquet file of one kilobyte can describe billions of cells. The parsing libraries allocate memory for all
those cells at the start, and abort the process if the allocation fails. Checking the sizes that a file declares would
not catch every such case, so the child's real use of memory and time is monitored instead.

The child can't monitor itself with a thread, because arro3 holds the GIL while it decodes. So the parent watches the
child's memory, and a kernel timer ends the child when its CPU time runs out.

The parent writes one pickled request to the child. The child answers with the memory that it uses before parsing, and
then a series of pickled messages, each preceded by its length. A message is either a list of rows or the text of an
`UnreadableError`.
"""

import os
import pickle
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import NamedTuple, TypeVar

from foretype.common.chunks import in_chunks
from foretype.ingest.files.tables.table import UnreadableError

T = TypeVar("T")


class Allowance(NamedTuple):
    """A limit on a resource, such as memory, for parsing one file.

    The limit is `fixed`, plus `per_byte` for each byte of the file. The two numbers are set well above what real tables
    need.
    """

    fixed: float
    per_byte: float

    def of(self, path: Path) -> float:
        return self.fixed + self.per_byte * path.stat().st_size


MEMORY_BYTES = Allowance(200e6, 100)
CPU_SECONDS = Allowance(2, 50e-6)
OUTPUT_BYTES = Allowance(32e6, 1000)
ROWS = Allowance(100_000, 25)

_ROWS_A_MESSAGE = 500
_LENGTH_BYTES = 8
_WATCH_SECONDS = 0.005  # the interval between checks of the child's memory
_TOO_COSTLY = signal.SIGPROF  # the signal that ends the child when it exceeds its limit on memory or CPU time
_HAS_PROC = sys.platform == "linux"
_CHILD = [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"]


def confined(read: Callable[[Path], Iterator[T]], path: Path, library: str, advice: str) -> Iterator[T]:
    """Run `read(path)` in a child process, and yield what it yields.

    The cost of importing `library` does not count towards the limits. Raises `UnreadableError`, with `advice` at the
    end of the message, if the child exceeds a limit or crashes.
    """
    rows_left, bytes_left = ROWS.of(path), OUTPUT_BYTES.of(path)
    pipes = subprocess.PIPE
    with subprocess.Popen(_CHILD, stdin=pipes, stdout=pipes, stderr=subprocess.DEVNULL) as child:
        assert child.stdin and child.stdout
        try:
            pickle.dump((read, path, library), child.stdin)
            child.stdin.close()
            most_bytes = int.from_bytes(child.stdout.read(_LENGTH_BYTES)) + MEMORY_BYTES.of(path)
            with _memory_limit(child.pid, most_bytes):
                while length := int.from_bytes(child.stdout.read(_LENGTH_BYTES)):
                    if (bytes_left := bytes_left - length) < 0:
                        raise too_costly(path, advice)
                    if len(message := child.stdout.read(length)) < length:
                        break
                    if isinstance(rows := pickle.loads(message), str):
                        raise UnreadableError(*rows.split(": ", 1))
                    if (rows_left := rows_left - len(rows)) < 0:
                        raise too_costly(path, advice)
                    yield from rows
            status = child.wait()
        finally:
            child.kill()
    if status == -_TOO_COSTLY:
        raise too_costly(path, advice)
    if status:
        raise UnreadableError(path, f"{library} crashed on it, so it is damaged or needs too much memory. {advice}")


def too_costly(path: Path, advice: str) -> UnreadableError:
    return UnreadableError(path, f"it describes far more cells or text than a real table of its size has. {advice}")


def serve() -> None:
    """Run the child process: read the request from standard input, and write the rows to standard output."""
    read, path, library = pickle.load(sys.stdin.buffer)
    import_module(library)
    sys.stdout.buffer.write(_resident_bytes(os.getpid()).to_bytes(_LENGTH_BYTES))
    sys.stdout.buffer.flush()
    signal.signal(_TOO_COSTLY, signal.SIG_DFL)  # a signal that the parent ignores or blocks would stay so in the child
    signal.pthread_sigmask(signal.SIG_UNBLOCK, [_TOO_COSTLY])
    signal.setitimer(signal.ITIMER_PROF, CPU_SECONDS.of(path))
    try:
        for rows in in_chunks(read(path), _ROWS_A_MESSAGE):
            _send(rows)
    except UnreadableError as error:
        _send(str(error))


def _send(answer: object) -> None:
    message = pickle.dumps(answer)
    sys.stdout.buffer.writelines([len(message).to_bytes(_LENGTH_BYTES), message])
    sys.stdout.buffer.flush()


@contextmanager
def _memory_limit(pid: int, most_bytes: float) -> Iterator[None]:
    """End a child process if its memory exceeds `most_bytes` during the block. Don't reap the child inside the block.

    `setrlimit` is not used, because it can't limit memory on macOS.
    """
    done = threading.Event()

    def watch() -> None:
        while not done.wait(_WATCH_SECONDS):
            if _resident_bytes(pid) > most_bytes:
                os.kill(pid, _TOO_COSTLY)
                return

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield
    finally:
        done.set()
        watcher.join()


def _resident_bytes(pid: int) -> int:
    """Return the memory that a process is using, or 0 if it has ended."""
    if not _HAS_PROC:
        return int(subprocess.run(["ps", "-o", "rss=", "-p", str(pid)], capture_output=True).stdout.strip() or 0) * 1024
    try:
        return int(Path(f"/proc/{pid}/statm").read_bytes().split()[1]) * os.sysconf("SC_PAGE_SIZE")
    except (FileNotFoundError, ProcessLookupError):
        return 0
