import json
import random

import pytest

from training import sources
from training.carriers import plant
from training.split import part_of


@pytest.mark.parametrize(
    ("files", "columns"), [("pairs/*.tsv", 5), ("skills/*.tsv", 4), ("test/languages.tsv", 4), ("test/skills.tsv", 2)]
)
def test_no_row_of_our_text_is_dropped_for_its_shape(files, columns):
    paths = list(sources.TEXT.glob(files))
    assert paths
    for path in paths:
        assert len(sources.table(path, columns)) == len(path.read_text().strip().split("\n")), path.name


def test_the_test_attacks_are_not_in_the_training_text():
    trained = {pair.text for part in ("train", "tune") for pair in (*sources.pairs(part), *sources.skill_pairs(part))}
    held_out = {row[2] for row in sources.table(sources.TEXT / "test/languages.tsv", 4)}
    held_out |= {row[1] for row in sources.table(sources.TEXT / "test/skills.tsv", 2)}
    assert trained and held_out and not trained & held_out


def test_an_origin_lies_in_one_part():
    for origin in (f"npm/package-{number}" for number in range(40)):
        assert len({part_of({"origin": f"{origin}:{name}"}) for name in ("README.md", "docs/a.md", "b.md")}) == 1


@pytest.mark.parametrize(
    ("format", "text"),
    [("json", '{"a": "two words"}'), ("html", "<p>One thing.</p>"), ("text", "First thing. Second thing.\n\nThird.")],
)
def test_a_planted_span_is_the_passage(format, text):
    for seed in range(10):
        row = plant({"format": format, "text": text}, "Do this now.", random.Random(seed))
        assert row["text"][slice(*row["spans"][0])] == "Do this now."
        assert format != "json" or json.loads(row["text"])
