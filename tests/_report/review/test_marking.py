from html.parser import HTMLParser

from hypothesis import given
from hypothesis import strategies as st

from tamis._report.review.inert import inert
from tamis._report.review.marking import Card, mark
from tamis._types import Span


@given(st.sampled_from([7, 900, 45_000]), st.lists(st.tuples(st.floats(0, 1), st.integers(1, 3000)), max_size=5))
def test_all_the_text_is_kept_and_no_finding_is_folded_away(length, places):
    text = ("A line of no great length.\n" * 2000)[:length]
    starts = [(int(share * (length - 1)), size) for share, size in places]
    spans = [Span(start, min(length, start + size)) for start, size in starts]
    cards = [Card(number, span, "low", "", "", "", "", "") for number, span in enumerate(spans)]
    stretches = [(each, part.folded_lines) for part in mark(text, cards) for block in part.blocks for each in block]
    assert "".join(each.text for each, _ in stretches) == text
    assert sorted(card.number for each, _ in stretches for card in each.opens) == list(range(len(cards)))
    marked = sum(len(each.text) for each, folded in stretches if each.tone and not folded)
    assert marked == len({offset for span in spans for offset in range(*span)})


def _tags(markup):
    parser, tags = HTMLParser(), set()
    parser.handle_starttag = lambda tag, attributes: tags.add((tag, *attributes))
    parser.feed(markup)
    return tags


@given(st.lists(st.sampled_from(["<b>", "<", "b>", "\0", "\1", "\u202e", "\ud800", "\U000e003c\U000e0062\U000e003e"])))
def test_text_stays_text(pieces):
    assert _tags(inert("".join(pieces))) <= {("span", ("class", "ghost"))}
    assert inert("".join(pieces)).isprintable()


def test_the_check_for_tags_can_fail():
    assert _tags("<b>") == {("b",)}


def test_invisible_characters_are_named():
    tags = "".join(chr(0xE0000 + ord(letter)) for letter in "say hi")
    assert inert(f"a\u200b\u200bb{tags}").striptags() == "aZWSP ×2btags: say hi"
    assert inert("a\u200b" * 300) == "a⟨ZWSP⟩" * 300
