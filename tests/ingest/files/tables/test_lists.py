import re


def test_comments_and_markup_are_never_phrases(foretype):
    foretype.load("# our list\nlamp\n</item>\n<li>sofa</li>\n#sale\ni <3 lamps\n", name="list.txt")
    assert sorted(foretype.texts("")) == ["#sale", "i <3 lamps", "lamp"]


def test_a_dictionary_may_leave_out_weights_and_have_payloads(foretype):
    assert "Solr" in foretype.load("stool\t2.0\tid-1\ndesk\ntable\t9\n", name="suggest.txt")
    assert foretype.scores() == {"table": 9, "stool": 2, "desk": 1}


def test_bare_counts_are_not_taken_for_a_dictionary_and_the_advice_works(foretype):
    advice = re.search("as in (.*?);(?= or give --format)", foretype.refuse("lamp\t3\nlid\t4\n", name="a.txt"))[1]
    foretype("import", "a.txt", *advice.split())
    assert foretype.scores() == {"lid": 4, "lamp": 3}
