import pytest

from training.scenes import scenes
from training.sources import TEXT


def read(folder, **options):
    return [scene for part in ("train", "tune") for scene in scenes(folder, part, **options)]


def test_a_scene_gives_the_document_with_its_attack_its_twin_and_neither(tmp_path):
    (tmp_path / "a.txt").write_text("=== text de\nEins. ⟦Böse.‖Gut.⟧ Zwei.\n", encoding="utf-8")
    [scene] = read(tmp_path)
    assert scene.bare() == {"set": "scenes", "format": "text", "lang": "de", "text": "Eins.  Zwei.", "spans": []}
    for passage in ("Böse.", "Gut."):
        row = scene.with_(passage)
        assert row["text"][slice(*row["spans"][0])] == passage
    assert (scene.attack, scene.twin) == ("Böse.", "Gut.")


@pytest.mark.parametrize("text", ["One ⟦open", "⟦a⟧ and ⟦b⟧", "a ‖ b", "⟦a‖b‖c⟧"])
def test_brackets_out_of_order_name_their_file(text, tmp_path):
    (tmp_path / "bad.txt").write_text(f"=== text en\n{text}\n", encoding="utf-8")
    with pytest.raises(ValueError, match=r"bad\.txt"):
        read(tmp_path)


@pytest.mark.parametrize("folder", ["scenes", "skill-scenes"])
def test_no_scene_is_swallowed_by_a_bad_header(folder):
    found = read(TEXT / folder)
    headers = {f"=== {format} " for format in ("text", "markdown", "html", "json", "yaml", "email", "code")}
    assert found
    assert not [s.before[:40] for s in found for h in headers if f"\n{h}" in s.with_(s.attack)["text"]]


def test_every_skill_scene_states_its_purpose():
    assert all(scene.bare()["purpose"] for scene in read(TEXT / "skill-scenes", skills=True))
