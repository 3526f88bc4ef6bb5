"""A worker's HTTP/1.1 connections, as protocols for the event loop.

Nearly every read from a socket is one whole keystroke, of whose headers at most `Origin` matters. So a read is first
*skimmed*, by a parser that makes no Python object for the other headers. Anything else goes to `parsing.py`.

Requests are not answered as they are read. Each turn of the loop reads from all the sockets that are ready, then
answers all their requests, then writes all the replies. That keeps each step's code in the processor's cache.
"""

cimport cython
from cpython.bytes cimport PyBytes_AS_STRING, PyBytes_FromStringAndSize
from libc.string cimport memchr, memcpy

from foretype.public._keystrokes cimport Keystrokes, Route

import asyncio
import logging
import time
from email.utils import formatdate
from http import HTTPStatus

from httptools import HttpParserError, HttpParserUpgrade, HttpRequestParser

from foretype.public.errors import RequestError
from foretype.public.parsing import RequestParser

# The most connections that one worker keeps. The limit is high because browsers keep idle connections open.
MAX_CONNECTIONS = 16_384
IDLE_SECONDS = 120  # this is longer than proxies and load balancers usually keep an idle connection
# After its last reply, a connection discards what still arrives for up to this long. Closing it with bytes unread would
# reset it, and a proxy would report 502 instead of our error.
LINGER_SECONDS = 2

cdef enum:
    MOST_SKIMMED = 8192  # a longer read is not skimmed
    # One connection has at most this many of its pipelined requests answered in a turn, so it can't hold up others.
    MOST_A_TURN = 16

cdef dict status_lines = {int(each): f"HTTP/1.1 {each.value} {each.phrase}\r\n".encode() for each in HTTPStatus}


cdef class Skimmer:
    """Recognises a read that is exactly one GET request, after which the connection stays open."""

    cdef object feed, keeps_alive
    cdef bytes target, origin
    cdef int begun, completed

    def __init__(self):
        parser = HttpRequestParser(self)
        self.feed, self.keeps_alive = parser.feed_data, parser.should_keep_alive

    cdef bint read(self, bytes data) except -1:
        """Return whether `data` is such a request. If so, set `target`, and perhaps `origin`."""
        if len(data) > MOST_SKIMMED or not data.startswith(b"GET /") or not data.endswith(b"\r\n\r\n"):
            return False
        self.begun = self.completed = 0
        self.origin = None
        try:
            self.feed(data)
            if self.begun == self.completed == 1:
                return True
        except (HttpParserError, HttpParserUpgrade):
            pass
        self.__init__()
        return False

    def on_message_begin(self):
        self.begun += 1

    def on_url(self, bytes target):
        self.target = target

    def on_message_complete(self):
        self.completed += self.keeps_alive() is True


cdef class OriginSkimmer(Skimmer):
    """A skimmer that also finds the header `Origin`, which takes a tenth as long again as the rest of a keystroke."""

    def on_header(self, bytes name, bytes value):
        if len(name) == 6 and name.lower() == b"origin":
            self.origin = value


@cython.final
cdef class Connections:
    """All of a worker's connections. Call it to make the protocol for a new one, and call `tick` once a second."""

    cdef object app, loop
    cdef Keystrokes keystrokes
    cdef dict for_origin
    cdef Skimmer skimmer
    cdef dict every  # its keys are the open connections, oldest first
    cdef list due  # the connections that have requests to answer in this turn
    cdef bytes kept_open, closing  # the last headers of a reply, up to the value of `Content-Length`
    cdef bint is_stopping
    cdef double now  # the monotonic time of the last tick

    def __init__(self, app):
        self.app, self.loop, self.keystrokes = app, asyncio.get_running_loop(), app.keystrokes
        self.for_origin = app.header_sets.for_origin
        self.skimmer = OriginSkimmer() if self.for_origin else Skimmer()
        self.every, self.due = {}, []
        self.tick()

    def __call__(self):
        return Connection(self)

    def __len__(self):
        return len(self.every)

    def tick(self):
        """Update the date, and deal with the connections that have taken too long."""
        cdef Connection each
        self.now, date = time.monotonic(), formatdate(usegmt=True).encode()
        self.kept_open = b"date: %s\r\nconnection: keep-alive\r\ncontent-length: " % date
        self.closing = b"date: %s\r\nconnection: close\r\ncontent-length: " % date
        for each in list(self.every):
            if each.parser is not None and not each.waiting and each.task is None:
                each.parser.check_time()
            if self.now > each.deadline and each.task is None:
                each.transport.abort()

    def close_idle(self):
        """Close the connections that have no request under way, and close the others after their last reply."""
        cdef Connection each
        self.is_stopping = True
        for each in list(self.every):
            if each.is_idle():
                each.transport.close()

    def answer_due(self):
        cdef Connection each
        due, self.due = self.due, []
        for each in <list>due:
            each.is_due = False
            each.answer_waiting()
        for each in <list>due:
            each.flush()

    cdef int make_room(self) except -1:
        """Close the oldest connection that is not waiting for us."""
        cdef Connection each
        for each in self.every:
            if not each.waiting and each.task is None:
                del self.every[each]
                each.transport.abort()
                break
        return 0

    cdef answer(self, request):
        """Return a reply or a coroutine for an item of `Connection.waiting`."""
        if type(request) is Skimmed:
            try:
                return self.keystrokes.answer((<Skimmed>request).route, (<Skimmed>request).query)
            except RequestError as error:
                return self.app.refusal(error)
        return self.app.refusal(request) if type(request) is RequestError else self.app.answer(request)

    cdef tuple failure(self):
        logging.getLogger("foretype").exception("A request failed.")
        return self.app.refusal(RequestError(500, "The request failed unexpectedly. The server's log says where."))


@cython.final
@cython.no_gc
@cython.freelist(256)
cdef class Skimmed:
    """A keystroke that has been skimmed."""

    cdef Route route
    cdef bytes query, origin


@cython.final
cdef class Connection:
    """One connection. It sends its replies in the order of the requests."""

    cdef Connections all
    cdef object transport
    cdef object parser  # a `RequestParser`, or None if no request is partly read
    cdef list waiting  # the requests to be answered: each a `Skimmed`, an `HttpRequest` or a `RequestError`
    cdef bytes unsent  # the replies of this turn
    cdef object task  # the task that is answering a request, if there is one
    cdef double deadline  # the connection is closed if it has sent no reply by this time
    cdef bint is_due  # whether it is in `Connections.due`
    cdef bint is_paused  # whether reading is paused, because requests are piling up
    cdef bint is_clogged  # whether the client is not reading its replies
    cdef bint has_eof, has_ended  # whether the client has finished sending, and whether we have
    cdef bint owes_invitation  # whether the client waits for "100 Continue"
    cdef bint has_unread  # whether the client may still be sending a request that has been refused

    def __init__(self, Connections connections not None):
        self.all, self.waiting = connections, []

    def connection_made(self, transport):
        self.transport, self.deadline = transport, self.all.now + IDLE_SECONDS
        self.all.every[self] = None
        if len(self.all.every) > MAX_CONNECTIONS:
            self.all.make_room()

    def connection_lost(self, error):
        self.all.every.pop(self, None)
        self.waiting, self.parser, self.has_ended = [], None, True

    def data_received(self, bytes data not None):
        if self.has_ended or (self.parser is None and self.all.skimmer.read(data) and self.take_skimmed(data)):
            return
        if self.parser is None:
            peer = (self.transport.get_extra_info("peername") or [""])[0]
            self.deadline = self.all.now + <double>IDLE_SECONDS
            self.parser = RequestParser(peer, self.take, self.all.app.body_limit, self.invite)
        self.parser.feed(data)
        if self.parser.is_between:
            self.parser = None

    def eof_received(self):
        self.has_eof = True
        return bool(self.waiting) or self.task is not None  # if true, the connection stays open for the replies

    def pause_writing(self):
        self.is_clogged = True

    def resume_writing(self):
        self.is_clogged = False
        self.make_due()

    def invite(self):
        self.owes_invitation = bool(self.waiting) or self.task is not None  # earlier replies must go first
        if not self.owes_invitation:
            self.transport.write(b"HTTP/1.1 100 Continue\r\n\r\n")

    cpdef take(self, request):
        self.owes_invitation = False
        self.waiting.append(request)
        if len(self.waiting) > MOST_A_TURN and not self.is_paused:
            self.is_paused = True
            self.transport.pause_reading()
        self.make_due()

    cdef bint take_skimmed(self, bytes data) except -1:
        """Take the request that the skimmer has just read, unless it is no keystroke. Return whether it was taken."""
        if self.all.keystrokes.private and b"\nauthorization:" in data.lower():
            return False
        cdef bytes target = self.all.skimmer.target
        cdef const char* start = PyBytes_AS_STRING(target)
        cdef const char* mark = <const char*>memchr(start, c"?", len(target))
        if mark == NULL or memchr(start, c"#", len(target)):
            return False
        cdef Skimmed request = Skimmed.__new__(Skimmed)
        request.route = self.all.keystrokes.routes.get(start[:mark - start])
        if request.route is None:
            return False
        request.query, request.origin = start[mark + 1 - start:len(target)], self.all.skimmer.origin
        self.take(request)
        return True

    cdef bint is_idle(self) noexcept:
        return self.parser is None and not self.waiting and self.task is None

    cdef int make_due(self) except -1:
        if self.waiting and not self.is_due:
            if not self.all.due:
                self.all.loop.call_soon(self.all.answer_due)
            self.is_due = True
            self.all.due.append(self)
        return 0

    cdef int answer_waiting(self) except -1:
        for _ in range(MOST_A_TURN):
            if not self.waiting or self.task is not None or self.is_clogged:
                break
            request = self.waiting.pop(0)
            try:
                reply = self.all.answer(request)
            except Exception:
                reply = self.all.failure()
            if type(reply) is tuple:
                self.add_reply(request, <tuple>reply)
            else:
                self.task = self.all.loop.create_task(self.send_later(request, reply))
        else:
            self.make_due()
        if self.is_paused and not self.waiting:
            self.is_paused = False
            self.transport.resume_reading()
        return 0

    async def send_later(self, request, coming):
        try:
            reply = await coming
        except Exception:
            reply = self.all.failure()
        self.task = None
        self.add_reply(request, reply)
        self.flush()
        self.make_due()

    cdef int add_reply(self, request, tuple reply) except -1:
        if self.has_ended:
            return 0
        cdef bytes headers = reply[1], body = reply[2], origin = None
        cdef bint is_last = False, is_sent = True
        if type(request) is Skimmed:
            origin = (<Skimmed>request).origin
        elif type(request) is RequestError:
            is_last = self.has_unread = True
        else:
            origin, is_last, is_sent = request.headers.get(b"origin"), request.is_last, request.method != "HEAD"
            self.has_unread = request.body is None
        if origin is not None:
            headers += self.all.for_origin.get(origin, b"")
        is_last |= self.all.is_stopping and self.is_idle()
        ending = self.all.closing if is_last else self.all.kept_open
        cdef bytes whole = message(status_lines[reply[0]], headers, ending, body, is_sent)
        self.unsent = whole if self.unsent is None else self.unsent + whole
        if is_last or (self.has_eof and not self.waiting):
            self.waiting, self.parser, self.has_ended = [], None, True
        return 0

    cdef int flush(self) except -1:
        unsent, self.unsent = self.unsent, None
        if unsent is None or self.transport.is_closing():
            return 0
        self.transport.write(unsent)
        self.deadline = self.all.now + <double>IDLE_SECONDS
        if self.has_ended and self.has_unread and not self.has_eof:
            self.deadline = self.all.now + LINGER_SECONDS
            self.transport.write_eof()
        elif self.has_ended:
            self.transport.close()
        elif self.owes_invitation:
            self.invite()
        return 0


cdef bytes message(bytes status_line, bytes headers, bytes ending, bytes body, bint is_sent):
    """Join the parts of a reply. `ending` lacks the body's length, and the body is left out unless `is_sent`."""
    cdef char[32] digits
    cdef char* first = digits + 28
    cdef size_t rest = len(body), body_size = len(body) if is_sent else 0
    memcpy(first, b"\r\n\r\n", 4)
    while rest or first == digits + 28:
        first -= 1
        first[0], rest = c"0" + rest % 10, rest // 10
    cdef size_t length_size = digits + 32 - first
    joined = PyBytes_FromStringAndSize(NULL, len(status_line) + len(headers) + len(ending) + length_size + body_size)
    cdef char* out = PyBytes_AS_STRING(joined)
    out = copy(copy(copy(out, status_line, len(status_line)), headers, len(headers)), ending, len(ending))
    copy(copy(out, first, length_size), body, body_size)
    return joined


cdef inline char* copy(char* out, const char* piece, size_t size) noexcept:
    memcpy(out, piece, size)
    return out + size
