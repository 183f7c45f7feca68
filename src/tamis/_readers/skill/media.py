"""Kinds of file known by their signature."""

import re

_MEDIA = re.compile(
    rb"\x89PNG\r\n\x1a\n|\xff\xd8\xff|GIF8[79]a|RIFF....(?:WEBP|WAVE|AVI )|II\*\x00|MM\x00\*|"
    rb"BM....\x00\x00\x00\x00|\x00\x00[\x01\x02]\x00|"
    rb"icns\x00|8BPS\x00|\x00...ftyp|\x1aE\xdf\xa3|OggS\x00|fLaC|ID3[\x02-\x04]|\xff[\xfb\xf3\xf2]|MThd\x00|"
    rb"wOF[F2]|OTTO\x00|ttcf\x00|\x00\x01\x00\x00\x00|.{34}LP|\x00\x00\x00\x01Bud1|\x00\x05\x16\x07",
    re.DOTALL,
)
_MEDIA_NAME = re.compile(
    r"(?:\.(?:png|jpe?g|gif|webp|avif|heic|tiff?|bmp|ico|cur|icns|psd|mp[34]|m4[av]|mov|avi|mkv|webm|wav|og[gav]|opus|"
    r"flac|midi?|woff2?|[ot]tf|ttc|eot|DS_Store)|(?:^|/)\._[^/]+)$",
    re.IGNORECASE,
)
_OFFICE = (".docx", ".xlsx", ".pptx", ".dotx", ".xltx", ".potx", ".odt", ".ods", ".odp")


def is_media(path: str, data: bytes) -> bool:
    """Both name and signature must agree: a shell runs a script that merely starts like a picture."""
    return bool(_MEDIA_NAME.search(path) and _MEDIA.match(data))


def is_document(path: str, data: bytes) -> bool:
    name = path.lower()
    return data.startswith(b"%PDF-") if name.endswith(".pdf") else name.endswith(_OFFICE) and data.startswith(b"PK")
