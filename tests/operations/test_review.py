from support.logs import browse, spool


def test_a_rejected_search_is_not_copied_into_the_audit_log(foretype):
    foretype.load("text\nlamp\n")
    spool("kim muster owes me", 3, trusted=False)
    foretype("approve", "--all", "--reject")
    assert "reject" in foretype("audit")
    assert "muster" not in foretype("audit")


def test_browsers_cannot_fill_the_review_queue_without_limit(each_store, foretype, serve):
    foretype.load("text\nzz\n")
    admin, server = foretype.key("admin"), serve(trusted_proxies="127.0.0.1", browser_events_a_minute=10_000)
    for address in range(3):
        for first in range(0, 2100, 700):
            browse(server, address, *({"query": f"junk {number}"} for number in range(first, first + 700)))
    spool("wanted", 9, trusted=False)
    for _ in range(2):
        assert foretype.status()["waiting_for_review"] == 2000
        first, second = (
            server.admin.get("/api/v1/review", params=at, headers=admin).json() for at in ({}, {"offset": 1})
        )
        assert (len(first), first[0]["text"], second[0]) == (200, "wanted", first[1])
        foretype("build")
    assert len(each_store("SELECT identity FROM proposals")) == 2000


def test_a_verdict_that_changes_nothing_for_visitors_says_why(foretype):
    foretype.load("text\nlamp\n")
    foretype("block", "gun")
    for words, caution in [
        (["lamp", "--reject"], "is still shown"),
        (["water gun"], "is not shown while rule 1 exists"),
        (["sofa"], "until enough people"),
    ]:
        assert caution in foretype.attempt("approve", *words).err
