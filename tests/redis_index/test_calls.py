"""A worker's pipelined reads from Redis."""

import asyncio
import signal
import time

import pytest

pytestmark = pytest.mark.cluster


@pytest.fixture
def runner():
    with asyncio.Runner() as started:
        yield started


@pytest.fixture
def ask(redis, runner):
    """Return a coroutine function that reads some Redis keys, and waits for at most some seconds."""
    from foretype.redis_index import layout
    from foretype.redis_index.calls import Calls

    state, calls = layout.State("default.1", serial=1), Calls(redis.url, is_cluster=False)
    redis.client.mset({"a": "1", "b": "2", "c": "3"} | dict.fromkeys(layout.mark_keys(state.version), 1))

    async def ask(*keys, seconds=10):
        return await calls.make(state, [("GET", key) for key in keys], asyncio.get_running_loop().time() + seconds)

    yield ask
    runner.run(calls._masters.aclose())


def test_an_error_spoils_only_its_own_reply(redis, runner, ask):
    redis.client.rpush("list", "x")

    async def scene():
        (first, error), last = await asyncio.gather(ask("a", "list"), ask("b", "a", "absent"))
        assert (first, last) == (b"1", [b"2", b"1", None])
        assert "WRONGTYPE" in str(error)
        assert await ask("c") == [b"3"]

    runner.run(scene())


def test_a_late_reply_is_never_taken_for_the_answer_to_a_later_call(redis, runner, ask):
    async def scene():
        assert await ask("a") == [b"1"]
        redis.signal(signal.SIGSTOP)
        [impatient], [patient] = await asyncio.gather(ask("b", seconds=0.01), ask("b"))
        assert isinstance(impatient, TimeoutError)
        assert isinstance(patient, TimeoutError)
        redis.signal(signal.SIGCONT)
        assert await ask("c", "a") == [b"3", b"1"]

    runner.run(scene())


def test_a_worker_that_stalls_while_sending_still_gives_up_on_a_frozen_redis(redis, runner, ask, monkeypatch):
    from foretype.redis_index import calls

    monkeypatch.setattr(calls, "CALL_SECONDS", 0.2)
    write = asyncio.StreamWriter.writelines

    def write_and_stall(writer, data):
        write(writer, data)
        time.sleep(4 * calls.CALL_SECONDS)

    async def scene():
        assert await ask("a") == [b"1"]
        redis.signal(signal.SIGSTOP)
        with monkeypatch.context() as patched:
            patched.setattr(asyncio.StreamWriter, "writelines", write_and_stall)
            [reply] = await asyncio.wait_for(ask("b", seconds=60), 20)
        assert isinstance(reply, Exception)

    runner.run(scene())
