"""Prunes the pretrained vocabulary to what the corpus uses and the likeliest pieces of each script."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path

import sentencepiece
from sentencepiece import sentencepiece_model_pb2

# Pieces kept for each script, by the first word of a letter's Unicode name.
QUOTAS = {
    "LATIN": 25_000, "CJK": 7_500, "CYRILLIC": 4_000, "ARABIC": 3_000, "HANGUL": 2_800, "DEVANAGARI": 1_700,
    "HIRAGANA": 1_100, "KATAKANA": 600, "THAI": 900, "BENGALI": 800, "GREEK": 400, "HEBREW": 500, "": 900,
}  # fmt: skip
OTHER_SCRIPTS = 120
SPECIAL_PIECES = 3


def script_of(piece: str) -> str:
    letters = [c for c in piece if unicodedata.category(c)[0] in "LM"]
    return unicodedata.name(letters[0], "").split(" ")[0].split("-")[0] if letters else ""


def prune(pretrained: Path, sentences: Iterable[str]) -> bytes:
    """The smaller tokenizer."""
    proto = sentencepiece_model_pb2.ModelProto.FromString(pretrained.read_bytes())
    whole = sentencepiece.SentencePieceProcessor(model_file=str(pretrained))
    uses = Counter(piece for ids in whole.encode(list(sentences), num_threads=1) for piece in ids)
    by_script = defaultdict(list)
    for index, entry in enumerate(proto.pieces):
        if index >= SPECIAL_PIECES and entry.piece == entry.piece.lower():
            by_script[script_of(entry.piece)].append(index)

    def priority(index: int) -> float:
        entry = proto.pieces[index]
        letter = len(entry.piece) == 1
        return entry.score + min(uses[index], 4) * 0.6 + 1.5 * letter + 9 * (letter and ord(entry.piece) < 0x2000)

    kept = list(range(SPECIAL_PIECES))
    for script, indexes in by_script.items():
        if script in QUOTAS or len(indexes) > 1000:
            kept += sorted(indexes, key=priority, reverse=True)[: QUOTAS.get(script, OTHER_SCRIPTS)]
    kept.sort()
    pieces = [proto.pieces[index] for index in kept]
    del proto.pieces[:]
    proto.pieces.extend(pieces)
    return proto.SerializeToString()


def rows_of(tokenizer: bytes, pretrained: Path) -> list[int]:
    """Each piece's row in the pretrained embedding table."""
    whole = sentencepiece.SentencePieceProcessor(model_file=str(pretrained))
    pieces = sentencepiece_model_pb2.ModelProto.FromString(tokenizer).pieces[SPECIAL_PIECES:]
    # The pretrained table has four special rows where the tokenizer has three, and the unknown piece is its last.
    return [3, 0, 2, *(whole.piece_to_id(entry.piece) + 1 for entry in pieces)]
