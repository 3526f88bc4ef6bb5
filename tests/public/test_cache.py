import random

from foretype.public._cache import ReplyCache


def test_the_reply_cache_keeps_what_is_hot_within_its_size_and_never_gives_a_wrong_reply():
    rng, cache, truth = random.Random(1), ReplyCache(20_000), {}
    lost = 0
    for number in range(20_000):
        request = rng.randrange(3), b"\0" * rng.randrange(3) + b"%d" % rng.randrange(200)
        if (found := cache.get(*request)) is None:
            truth[request] = rng.randbytes(rng.choice([0, 30, 220, 5000]))
            cache.put(*request, truth[request], number % 7)
        assert found in (None, truth[request])
        if cache.get(0, b"hot") is None:  # others may take all the slots that its hash can have
            lost += 1
            cache.put(0, b"hot", b"hot", 3)
        assert (cache.get(0, b"hot"), cache.label) == (b"hot", 3)
    assert lost < 1000
    assert 5000 < sum(len(cache.get(*request) or b"") for request in truth) < 20_000
    cache.empty()
    assert not any(cache.get(*request) is not None for request in [*truth, (0, b"hot")])
