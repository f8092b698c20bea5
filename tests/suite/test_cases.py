import pytest

from hookwright import ConfigError, InputError, TestCase

CASE = TestCase(
    name="sum",
    input_text="2, 2",
    expected_output="4",
    tags=["easy", "maths"],
    evaluators=["exact", r"regex:\d{1,2}"],
    metadata={"owner": "ops"},
)
FILES = {
    "s.yaml": """\
- name: sum
  input_text: 2, 2
  expected_output: "4"
  tags: [easy, maths]
  timeout_seconds:
  evaluators: [exact, regex: '\\d{1,2}']
  metadata: {owner: ops}
""",
    "s.jsonl": '\n{"name": "sum", "input_text": "2, 2", "expected_output": 4, "owner": "ops", '
    '"tags": ["easy", "maths"], "evaluators": ["exact", "regex:\\\\d{1,2}"]}\n',
    "s.csv": "name,input_text,expected_output,tags,timeout_seconds,evaluators,owner\n"
    'sum,"2, 2",4,easy;maths,,"exact, regex:\\d{1,2}",ops\n',
    "EXCEL.CSV": "\ufeffMy cases\r\n\r\nName;INPUT_TEXT;Expected Output;Tags;Evaluators;owner\r\n"
    'sum;2, 2;4;easy, maths;"exact\r\nregex:\\d{1,2}";ops\r\n;;;;;\r\n',
}


@pytest.mark.parametrize("name", FILES)
def test_every_format_gives_the_same_case(run, project, name):
    (project.root / name).write_bytes(FILES[name].encode())
    assert [result.test_case for result in run(name).results] == [CASE]


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("s.yaml", "", "`cases`"),
        ("s.yaml", "cases: []", "no cases"),
        ("s.yaml", "agnet: model\ncases: []", "Did you mean `agent`"),
        ("s.yaml", "- hello", "case 1: write `input_text"),
        ("s.yaml", "- name: a", "`input_text` is required"),
        ("s.yaml", "- {input_text: a, expected_ouput: b}", "Did you mean `expected_output`"),
        ("s.yaml", "- {input_text: a, expected_output: no}", "Put it in quotes"),
        ("s.yaml", "- {input_text: a, evaluators: [contains: 010]}", "Put it in quotes"),
        (
            "s.yaml",
            "- {name: a, input_text: a}\n- {name: a, input_text: b}",
            "case 2: has the same",
        ),
        ("s.yaml", "cases: absent.csv", "cannot be read"),
        ("s.csv", "input_text,expected\na,b", "looks like `expected_output`"),
        ("s.csv", "input_text,expected_answer\na,b", "looks like `expected_output`"),
        ("s.csv", "input_text,Expected Result\na,b", "looks like `expected_output`"),
        ("s.csv", "input_text,timeout_ms\na,1", "looks like `timeout_seconds`"),
        ("s.csv", "input_text,evaluator\na,b", "looks like `evaluators`"),
        ("s.csv", "input_text,timeout_seconds\na,1\nb,soon", "s.csv:3: `timeout_seconds`"),
        ("s.csv", "input_text,metadata\na,[1]", "must be a JSON object"),
        ("s.csv", "input_text,name\n", "no cases"),
        ("s.jsonl", '{"input_text": "a"}\n{"input_text": ', "s.jsonl:2"),
        ("s.xlsx", "PK", r"ends in \.yaml"),
    ],
)
def test_a_fault_in_the_file_is_named(run, project, name, text, words):
    project.write(name, text)
    with pytest.raises((InputError, ConfigError), match=words):
        run(name)


@pytest.mark.parametrize("victim", ["s.yaml", "t.txt"])
def test_a_report_never_overwrites_the_suite(run, project, victim):
    project.write("s.yaml", "cases: t.txt")
    project.write("t.txt", "hello")
    with pytest.raises(InputError, match="overwrite"):
        run("s.yaml", reports=[f"json:{victim}"])
    assert (project.root / victim).stat().st_size


def test_beside_the_real_field_a_like_column_is_the_user_s_own(run, project):
    [result] = run(
        project.write("s.csv", "input_text,expected_output,expected_tool\na,a,b")
    ).results
    assert result.test_case.metadata == {"expected_tool": "b"}
