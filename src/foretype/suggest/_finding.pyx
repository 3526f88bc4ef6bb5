"""The step of `mapped.py` that every keystroke takes, which is compiled for that reason."""

cimport cython

from foretype.index._finder cimport Finder
from foretype.index._hits cimport Screen

from foretype.suggest.request import Result


@cython.final
cdef class Finding:
    """Searches a base and its fresh index, each given as a `Screened`. There may be no fresh index."""

    cdef Finder base, fresh
    cdef Screen base_screen, fresh_screen
    cdef object would_be_blocked

    def __init__(self, base, fresh):
        self.base, self.base_screen = base.index.finder, base.screen
        if fresh is not None:
            self.fresh, self.fresh_screen = fresh.index.finder, fresh.screen
        self.would_be_blocked = None if base.blocklist.is_empty else base.blocklist.would_be_blocked

    def find(self, request, bint guess=True, bint briefly=False):
        """Return the best phrases that are not blocked.

        The fallback tiers are tried only if `guess` is true. When nothing matches as typed, extra effort is normally
        spent on looking for corrections. That extra effort is skipped if `briefly` is true, or if the input is itself
        blocked.
        """
        cdef int edits = request.most_edits if guess else 0
        typed, limit, category = request.typed, request.limit, request.category
        restart(self.base_screen)
        restart(self.fresh_screen)
        if self.fresh is None:
            found = self.base.suggest(typed, limit, category, self.base_screen, self.would_be_blocked, edits, briefly)
        else:
            found = self.fresh.suggest_over(
                self.base, typed, limit, category, self.fresh_screen, self.base_screen, self.would_be_blocked, edits,
                briefly,
            )
        return Result(found, not (ran_out(self.base_screen) or ran_out(self.fresh_screen)))


cdef inline int restart(Screen screen) except -1:
    if screen is not None:
        screen.begin()
    return 0


cdef inline bint ran_out(Screen screen) noexcept:
    return screen is not None and screen.ran_out
