import pytest


@pytest.mark.parametrize("header", ["", "Keyword;Count\n"])
def test_columns_are_chosen_by_number_with_or_without_a_header(foretype, header):
    foretype.load(f"{header}search;5\nlamp, red;9\n", "--column", "text=1", "--column", "weight=2", "--kind", "phrases")
    assert foretype.scores() == {"lamp, red": 9, "search": 5}


@pytest.mark.parametrize("content", ["lamp,9\nsearch,5\nsofa,2\n", "search,5\nsofa,2\n", "Art,Typ\nx,y\nname,z\nq,r\n"])
def test_a_data_row_is_never_taken_for_the_header(foretype, content):
    assert "--column text=1" in foretype.refuse(content)


def test_a_gap_is_not_a_second_table_but_a_new_header_is(foretype):
    said = foretype.load("text,weight\nlamp,3\n\nsofa\n\ntotal gym,2\n\nBy day\nDate,Count\n2024-01-01,7\n")
    assert foretype.scores() == {"lamp": 3, "total gym": 2, "sofa": 0}
    assert "2 because the row is in a second table" in said


def test_a_totals_row_is_not_data_but_a_search_for_total_is(foretype):
    foretype.load("text,weight\nTotal,20\nlamp,9\nsofa,8\nsum,1\nGrand total,25\n")
    assert foretype.scores() == {"lamp": 9, "sofa": 8, "sum": 1}
    foretype.load("id,title,price\n1,Oak desk,5\n,Total,5\n")
    assert foretype.ids("total") == []


def test_a_totals_row_that_is_labelled_in_the_column_of_ids_is_not_a_product(foretype):
    said = foretype.load("id,title,price\n1,Oak desk,5\nSUM,Sum puzzle,4\nSUM,,4\nTotal,,9\n")
    assert "Kept 2 of 2 products" in said
    assert "total of the others (line 5)" in said
    assert foretype.ids("puzzle") == ["SUM"]


def test_a_report_s_placeholder_is_not_a_search_even_with_spaces_around_it(foretype):
    foretype.load('Search Term,Total Unique Searches\nTotal,170\n" (other) ",900\nlamp,90\nsofa,80\n')
    assert foretype.scores() == {"lamp": 90, "sofa": 80}


def test_a_phrase_with_an_entity_survives_an_export(foretype):
    foretype.load("text\nAT&T &amp;amp; R&reg\n")
    assert foretype.texts("") == ["AT&T &amp; R&reg"]
    for name in ("out.csv", "out.jsonl"):
        foretype("export", name)
        foretype("import", name, "--replace")
        assert foretype.texts("") == ["AT&T &amp; R&reg"]


def test_a_report_s_total_and_its_second_table_of_any_metric_are_left_out(foretype):
    said = foretype.load("Search term,Event count\n,90,Grand total\nlamp,90\n\nDay Index,Bounces\n1/1/23,400\n")
    assert foretype.scores() == {"lamp": 90}
    assert "total of the others" in said and "second table" in said
