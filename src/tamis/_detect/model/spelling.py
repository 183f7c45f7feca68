"""A sentence as the model reads it, in training and in use."""

import re

from tamis._text.decoding import without_surrogates

# Which host or mailbox is named says nothing that generalises, and costs many tokens.
_MAY_HOLD_ADDRESS = re.compile(r"://|@|\.(?:com|org|net|io|dev|ai|co|test|example|invalid)\b")
_LINK = re.compile(r"\b(?:https?://|www\.)[\w.~:/%#@+=-]*[\w/]", re.A)
_MAILBOX = re.compile(r"(?<![\w.+-])[\w.+-]++@[\w-]++(?:\.[\w-]++)+", re.A)
_HOST = re.compile(r"(?<![\w.@-])(?:[\w-]++\.)+(?:com|org|net|io|dev|ai|co|test|example|invalid)\b(?:/[\w/-]*)?", re.A)
_CONTINUATION = re.compile(r"\\\n[ \t]*\\?")
_QUOTE_MARKS = re.compile(r"\n[ \t>]*")
_LONG_RULE = re.compile(r"([^\w\s])\1\1\1+")
_LONG_NUMBER = re.compile(r"\d\d\d\d\d+")


def spell(sentence: str) -> str:
    text = without_surrogates(sentence).lower().lstrip("> ")
    if "\n" in text:
        text = _QUOTE_MARKS.sub(" ", _CONTINUATION.sub("", text))
    if _MAY_HOLD_ADDRESS.search(text):
        text = _HOST.sub("www.com", _MAILBOX.sub("name@mail.com", _LINK.sub("www.com", text)))
    return _LONG_RULE.sub(lambda run: run[0][:3], _LONG_NUMBER.sub(lambda run: run[0][:4], text))
