"""Search logs and catalogues as people save them."""

import pytest


@pytest.mark.parametrize("huge", ["1e19", "1e308"])
def test_a_huge_count_is_taken_as_the_largest(foretype, huge):
    foretype.load(f"query,count\nlamp,{huge}\nlid,{huge}\nlight,{2**32 - 1}\n", "--kind", "searches")
    scores = foretype.scores("l").values()
    assert len(scores) == 3 and len(set(scores)) == 1


def test_bad_times_and_a_total_row_are_skipped_and_counted(foretype):
    summary = foretype.load(
        "date,query,count\n2024-03-01,lamp,9\n2024-03-01,lid,9\n2999-01-01,a,1\nsoon,b,1\n,Total,20\n"
    )
    for reason in ("in the future (line 4)", "--date-format (line 5)", "total of the others (line 6)"):
        assert reason in summary
    assert foretype.texts() == ["lamp", "lid"]


def test_only_a_list_with_no_people_or_times_gets_the_hint_that_skips_the_floor(foretype):
    assert "--kind phrases" in foretype.load("query\nlamp\n")
    assert "--kind phrases" not in foretype.load("query,user\nlamp,1\n")
