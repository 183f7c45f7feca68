import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tamis._detect.rules.patterns import PatternSet
from tamis._errors import ConfigError

PATTERNS = ["ab+", "é.", "😀+", "x*"]


@given(st.text(st.sampled_from("abxé😀語\n\ud800"), max_size=40))
def test_offsets_are_code_points(text):
    expected = [(i, m.span()) for i, pattern in enumerate(PATTERNS) for m in re.finditer(pattern, text) if m[0]]
    assert list(PatternSet(PATTERNS).find(text)) == expected


def test_an_empty_set_finds_nothing():
    assert list(PatternSet([]).find("text")) == []


@pytest.mark.parametrize("pattern", ["(open", "(?<=a)b", r"(a)\1", "a{2000}"])
def test_a_bad_pattern_is_named(pattern, capfd):
    with pytest.raises(ConfigError, match=re.escape(repr(pattern))):
        PatternSet(["fine", pattern])
    assert capfd.readouterr().err == ""
