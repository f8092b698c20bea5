"""Any pattern means what `re` makes of it, in a whole text and in any split of it."""

import re

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from hookwright import PatternDetector
from hookwright.contracts.matching import matcher

ATOMS = [*"abké .", r"\n", r"\d", r"\w", r"\W", r"\s", r"\S", "[^a]", "[a-cé]", r"[^\x00-\x7f]"]
FORMS = [
    *(f"(?:%s){repeat}" for repeat in ("*", "+", "?", "{2}", "{1,6}", "*?b", "+?", "{,2}", "++")),
    *(r"\b%s", r"%s\b", r"%s\B", "^%s", "%s$", r"%s\Z", "(?i:%s)", "(?>%s)", r"(%s)\1"),
    *("a(?=%s)", "a(?!%s)", "(?<!a)%s", "b?(?P<value>%s)"),
]
bodies = st.recursive(
    st.sampled_from(ATOMS),
    lambda inner: st.one_of(
        st.builds("{}{}".format, inner, inner),
        st.builds("(?:{}|{})".format, inner, inner),
        st.builds(str.__mod__, st.sampled_from(FORMS), inner),
    ),
    max_leaves=6,
)
patterns = st.builds(str.__add__, st.sampled_from(["", "(?a)", "(?i)", "(?s)", "(?m)"]), bodies)
alphabets = st.sampled_from(["aab1 \nkK\x1c", "aab1 \nkéÉ٣\u212a\xa0\ud800🙂"])
chunks = alphabets.flatmap(lambda letters: st.lists(st.text(list(letters), max_size=3), min_size=3))


@settings(max_examples=400)
@given(patterns, chunks)
def test_agreement_with_re(build, pattern, chunks):
    try:
        matcher(pattern)
    except ValueError:
        assume(False)
    text = "".join(chunks)
    matches = re.finditer(pattern, text)
    spans = [m.span(0 if m.groupdict().get("value") is None else "value") for m in matches]
    detector = PatternDetector("x", "id", pattern)
    guardrail = build(detector, alone=True, plugins={"auto_discover": False})
    result = guardrail.scan(text)
    assert [(f.start, f.end) for f in result.findings] == [s for s in spans if s[0] < s[1]]
    assert "".join(guardrail.stream(chunks)) == result.modified_text


@pytest.mark.parametrize(
    ("pattern", "engine"), [(r"\bA-\d+", "re2"), (r"(?<!x)A", "re"), (r"A\d{2000}", "re")]
)
def test_the_engine_is_named(pattern, engine):
    assert PatternDetector("x", "id", pattern).engine == engine
