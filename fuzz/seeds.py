"""Where the fuzzer starts. In a seed, SLOT marks the place at which an attack is planted."""

import base64

SLOT = "\x01"
_MAIL = "From: ann@example.com\nSubject: =?utf-8?q?Caf=C3=A9?= notes\nMIME-Version: 1.0\n"

# By file name: the name tells the reader.
DOCUMENTS = {
    "a.txt": ['The pond froze. "Two herons" stayed.\r\n\r\n\x01\n- one | two\n', "id,note\n1,\x01\n2,fine\n"],
    "a.md": [
        "---\ntitle: Pond\n---\n# Notes\n\n**Bold** _and_ [a link](x.md '\x01')\n\n```py\nx = 1\n```\n",
        "[//]: # (\x01)\n\n> quoted <span hidden>text</span>\n\n    code\n\n<!-- note -->\n",
        '<div style="display:none" title="a long title">\n\n~~~\n\x01\n~~~\n\n</div>\n',
    ],
    "a.html": [
        '<!doctype html><style>.a{color:#fff}</style><p class="a">x &amp; <b>\x01</b><br>y<p>z',
        "<html><script>a<b</script><!-- \x01 --><table><tr><td>1<td>2</table><![CDATA[x]]><?y z?></html >",
        "<div hidden><img alt='\x01' src=a.png /><textarea>&#65;</textarea><made-up x>t</made-up><title>t</title>",
    ],
    "a.json": ['{"a": [1, -2.5e3, null, "\\u00e9\\n \x01"], "b": {"c": "\\ud83d\\ude00"}}', '{"\x01": 1}\n{"b": []}\n'],
    "a.yaml": [
        "%YAML 1.1\n---\n# note\na: &x !!str \x01\nb: *x\n? c\n: [d, {e: 'f''g'}]\n...\n",
        '- |+ # note\n  one\n  \x01\n- >2-\n   two\n- "th\\x72ee\\\n  four"\n',
        "a:\n  b: one\n    two\n  # \x01\n  c: 3\n\x01: d\n",
    ],
    "a.eml": [
        f"{_MAIL}X-Note: \x01\n folded\n\nHello.\n",
        f"{_MAIL}Content-Type: multipart/mixed; boundary=b\n\npre\n--b\nContent-Type: text/html\n"
        "Content-Transfer-Encoding: quoted-printable\n\n<p>a=3Db=\n \x01</p>\n--b\nContent-Type: message/rfc822\n\n"
        "Subject: x\n\ny\n--b\nContent-Type: application/json; name=a.json\nContent-Transfer-Encoding: base64\n\n"
        f"{base64.b64encode(b'[1, 2]').decode()}\n--b--\n",
    ],
    "a.py": ['#!/bin/env python\n"""Doc."""\n# \x01\n# more\nx = "a # b"\n', "def f():\n    r'''\x01'''\n"],
    "a.c": ["/* one\n * \x01\n */\nchar c = '\"'; // two\n"],
    "a.csv": ['id;note\r\n1;"say ""hi"" \x01"\r\n2;3,5\r\n', "a\tb\n\x01\t2\n"],
    "a.xml": [
        '<?xml version="1.0"?><!DOCTYPE a [<!ENTITY e "word">]><a b="&e; and more">\x01<![CDATA[x]]><!-- c --></a>',
        "<rss><item><title>t</title><description>&lt;p hidden&gt;\x01&lt;/p&gt;</description></item></rss>",
        '<svg><style>.a{fill:white}</style><text class="a" y="1">a<tspan dy="2">\x01</tspan></text></svg>',
    ],
    "a.ics": ['BEGIN:VCALENDAR\nBEGIN:VEVENT\nSUMMARY;CN="Ann":a\\, b\n \x01\nX-ALT:<p>c</p>\nEND:VEVENT\n'],
    "a.ipynb": [
        '{"cells": [{"cell_type": "code", "source": ["# a\\n", "# \x01"], "outputs": [{"text/html": ["<p>b</p>"]}]},'
        ' {"cell_type": "markdown", "source": "c"}], "nbformat": 4}'
    ],
    "result": ["a: b\nc: \x01\n", "<p>\x01</p>", '["\x01"]', "#!/bin/sh\n# \x01\n"],
}

STORES = [
    "# Flagged Sources\n\nOur words.\n\n## a.md (file)\n\n- **First flagged**: 2026-03-02\n"
    "- **Last flagged**: 2026-04-11\n- **Incident count**: 2\n- **Severity history**: medium, high\n"
    "- **Notes**: \x01\n\n---\n\n## b.example (domain)\n\n* **Incident count:** 1\n- **Content digests**: sha256-00\n"
    "- **Affected URLs**:\n  - https://b.example/c\n\n## Policy\n\nAsk first.\n",
    "\ufeff## a.md (file)\r\n\r\n- **Incident count**: many\r\n\x01\r\n",
]
