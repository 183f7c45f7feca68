import pytest

from tamis._errors import InputError
from tamis._text.decoding import decode


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("a\u200bb\u200cc \U000e0041\U000e0042", "utf-8"),
        ("\ufeffcafé\r\n", "utf-8"),
        ("\ufeffcafé au lait\r\n", "utf-16-le"),
        ("\ufeffcafé au lait\r\n", "utf-16-be"),
        ("\ufeffcafé", "utf-32-le"),
        ("A file with no byte order mark at all.", "utf-16-le"),
        ("Le café est déjà prêt, à côté de la fenêtre.", "cp1252"),
        ("Погода сегодня хорошая, и мы пойдём гулять в большой парк у реки.", "cp1251"),
        ("今日は天気が良いので、川の近くの大きな公園へ散歩に行きます。", "cp932"),
    ],
)
def test_text_comes_back_as_it_was_saved(text, encoding):
    assert decode(text.encode(encoding))[0] == text


@pytest.mark.parametrize("data", [b"\x7fELF\2\1\1" + bytes(40), bytes(range(256)) * 4])
def test_a_binary_is_refused(data):
    with pytest.raises(InputError, match="binary"):
        decode(data)
