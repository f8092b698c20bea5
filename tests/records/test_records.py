import csv
import io
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hookwright import InputError
from hookwright.records import open_table, read_records, read_text
from hookwright.records.text import MAX_RECORD


@pytest.fixture
def read(tmp_path):
    def read(name, content):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return list(read_records(path, field="text"))

    return read


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", 'id,text\n1,"a, b"\n2,é\n'),
        ("a.CSV", '\ufeffid,TEXT\r\n1,"a, b"\r\n2,é'),
        ("a.csv", 'id,text\r1,"a, b"\r2,é\r'),
        ("a.csv", "sep=;\nid; Text \n1;a, b\n;\n\n2;é\n"),
        ("a.csv", 'Monthly export,\n\nid,text,\n1,"a, b",\n2,é,\n'),
        ("a.tsv", "id\ttext\n1\ta, b\n2\té\n"),
        ("a.jsonl", '\ufeff{"id": "1", "Text": "a, b"}\r\n\n{"id": "2", "text": "é"}'),
    ],
)
def test_tables_as_people_save_them(read, name, content):
    fields = [record.fields for record in read(name, content)]
    assert fields == [{"id": "1", "text": "a, b"}, {"id": "2", "text": "é"}]


def test_lines_count_from_the_top_of_the_file(read):
    assert [r.line for r in read("a.csv", 'Title\nid,text\n1,"a\nb"\n\n2,c\n')] == [3, 6]
    plain = read("a.txt", "one\r\n\r\ntwo\u2028more")
    assert [(r.line, r.fields["text"]) for r in plain] == [(1, "one"), (3, "two\u2028more")]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b'{"text": "private', "not one JSON object"),
        (b'["private"]', "not a JSON object"),
        (b'{"body": "private"}', "no field `text`"),
        (b'{"txt": "private"}', "Did you mean `txt`?"),
        (b'{"Text": "private", "TEXT": ""}', "more than one field"),
        (b'{"text": "private", "text": ""}', "same key twice"),
        (b'{"text": "private \xe9"}', "not UTF-8"),
        pytest.param(b"[" * 200_000, "nested too deeply", id="deep"),
    ],
)
def test_a_bad_json_line_costs_only_itself(read, line, cause):
    first, bad, last = read("a.jsonl", b'{"text": "a"}\n' + line + b'\n{"text": "b"}\n')
    assert (first.problem, last.problem, bad.line, bad.fields) == (None, None, 2, {})
    assert cause in bad.problem
    assert "private" not in bad.problem


def test_a_row_of_another_width_is_a_problem(read):
    wide, narrow, good = read("a.csv", "id,text\n1,a,b\n2\n3,c\n")
    assert "3 cell(s), but the header has 2" in wide.problem
    assert "1 cell(s)" in narrow.problem
    assert good.problem is None


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("id,txt\n1,a\n", "Did you mean `txt`"),
        ("1,kim@example.com\n", "first row must name the columns"),
        ("", "no column is named `text`"),
        ("text,id,text\n", "two columns are named `text`"),
        ("1,a\n2,text\n3,b\n", "no column is named `text`"),
        (",type,body\n0,text,a\n1,image,b\n", "no column is named `text`"),
        (",body\n0,text\n", "no column is named `text`"),
        ("Title\nid,type,body\n0,text,a\n", "no column is named `text`.*body"),
        ("id;tags\n1;image, text, sound\n", "no column is named `text`"),
        ('id,text\n1,a\n2,"b\n3,c\n', "a.csv:3: a quote"),
        ("id,text\n".encode("utf-16"), "a.csv:1: not UTF-8"),
        ("id,text\n".encode("utf-16-le"), "a.csv:1: not UTF-8"),
    ],
)
def test_a_table_that_cannot_be_read_is_refused(read, content, cause):
    with pytest.raises(InputError, match=cause):
        read("a.csv", content)


def test_a_quote_in_a_tsv_may_be_just_text(read):
    rows = ['"Hi" she said', '"never closed', "plain", '"two\nlines"', '"last']
    records = read("a.tsv", "id\ttext\n" + "".join(f"1\t{row}\n" for row in rows))
    assert [r.fields["text"] for r in records] == [*rows[:3], "two\nlines", '"last']
    assert [r.line for r in records] == [2, 3, 4, 5, 7]


@pytest.mark.parametrize("content", ['[\n{"text": "a"}\n]', '[{"text": "a"}]', '{\n"text": "a"\n}'])
def test_a_json_document_is_not_taken_for_json_lines(read, content):
    with pytest.raises(InputError, match="not JSON Lines"):
        read("a.json", content)


def test_long_cells_are_read_up_to_the_limit(read):
    assert len(read("a.csv", "text\n" + "a" * 500_000)[0].fields["text"]) == 500_000
    with pytest.raises(InputError, match=r"a\.txt:2: the line is over"):
        read("a.txt", "a\n" + "a" * (MAX_RECORD + 1))


def test_read_text(tmp_path):
    path = tmp_path / "a.txt"
    with pytest.raises(InputError, match="No such file"):
        read_text(path)
    path.write_bytes(b"\xef\xbb\xbfa\r\n")
    assert read_text(path) == "a\r\n"
    path.write_bytes(b"a\ncaf\xe9")
    with pytest.raises(InputError, match=r"a\.txt:2: not UTF-8"):
        read_text(path)


def rewritten(path, content, value):
    path.write_bytes(content.encode())
    with open_table(path, ["text"]) as (table, rows):
        return table.preamble + "".join(table.rewrite(raw, {"text": value}) for _, raw in rows)


def test_rewriting_json_keeps_every_other_byte(tmp_path):
    line = '\ufeff { "n":1.10,"in": {"text": "é"} , "Text" : %s,"big":1e999}\r\n'
    assert rewritten(tmp_path / "a.jsonl", line % '"old"', "é\ud83d") == line % '"é\\ud83d"'


def test_rewriting_an_unquoted_tsv_adds_no_quotes(tmp_path):
    table = 'id\ttext\n"a" b\t%s\n'
    assert rewritten(tmp_path / "a.tsv", table % '"Hi" x', '"Hi" y') == table % '"Hi" y'


texts = st.text(st.characters(codec="utf-8", exclude_characters="\0") | st.sampled_from('",\r\n'))


@settings(derandomize=True, deadline=None, max_examples=60)
@given(other=texts, old=texts, new=texts)
def test_rewriting_changes_only_the_field(tmp_path_factory, other, old, new):
    folder = tmp_path_factory.getbasetemp()
    line = json.dumps({"other": other, "text": old}, ensure_ascii=False)
    assert json.loads(rewritten(folder / "a.jsonl", line, new)) == {"other": other, "text": new}
    table = io.StringIO()
    csv.writer(table).writerows([["id", "text", "other"], ["1", old, other]])
    result = io.StringIO(rewritten(folder / "a.csv", table.getvalue(), new), newline="")
    assert list(csv.reader(result))[1:] == [["1", new, other]]
