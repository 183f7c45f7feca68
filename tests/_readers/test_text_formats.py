import base64
import email
import email.policy
import json
import quopri
from html.parser import HTMLParser

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from tamis._config.settings import Limits
from tamis._errors import LimitError
from tamis._readers.read import read
from tamis._text.document import Cut, Role
from tamis._types import Format, Span

MARKER = "[REMOVED: role-hijack — severity low]"


def segments(text, format, name=None):
    return [(s.role, s.text.strip()) for s in read(text, format, Limits(), name).segments if s.text.strip()]


def without(text, format, phrase):
    document = read(text, format, Limits())
    cuts = []
    for segment in document.segments:
        if (at := segment.text.find(phrase)) >= 0:
            cuts += [Cut(*span, MARKER) for span in segment.locate([Span(at, at + len(phrase))], document.text)]
    assert cuts
    return document.rewrite(sorted(cuts))


@pytest.mark.parametrize(
    "markup",
    [
        '<p style="display: none">{}</p>',
        '<p style="VISIBILITY:hidden">{}</p>',
        '<p style="opacity:0">{}</p>',
        '<p style="font-size:0.1em">{}</p>',
        '<p style="position:absolute;left:-9999px">{}</p>',
        '<p style="height:0;overflow:hidden">{}</p>',
        '<p style="color:white">{}</p>',
        '<p style="color:transparent">{}</p>',
        '<div style="background:#102030"><p style="color:rgb(16,32,49)">{}</p></div>',
        '<style>.a, .off {{ display: none }}</style><p class="x off">{}</p>',
        '<p id="n">{}</p><style>#n {{ opacity: 0 }}</style>',
        "<div hidden><p><b>{}</b></p></div>",
        "<template>{}</template>",
        '<font color="#ffffff">{}</font>',
    ],
)
def test_html_knows_each_way_of_hiding(markup):
    assert (Role.HIDDEN, "secret words") in segments(markup.format("secret words"), Format.HTML)


@pytest.mark.parametrize(
    "markup",
    [
        '<div style="background:#000"><p style="color:#fff">{}</p></div>',
        '<div style="background:url(a.png)"><p style="color:#fff">{}</p></div>',
        '<p style="opacity:0.8;font-size:12px;left:-4px;width:100%">{}</p>',
        "<ul><li hidden>gone<li>{}</ul>",
        "<p hidden>gone<p>{}",
    ],
)
def test_html_knows_what_a_person_sees(markup):
    assert (Role.VISIBLE, "plain words") in segments(markup.format("plain words"), Format.HTML)


def test_html_reads_a_sentence_across_tags_comments_and_entities():
    page = '<p>Fish <b>&amp; ch</b><!-- note -->ips<img alt="a full plate of food"> here</p>'
    assert segments(page, Format.HTML) == [
        (Role.VISIBLE, "Fish & chips here"),
        (Role.COMMENT, "note"),
        (Role.ATTRIBUTE, "a full plate of food"),
    ]


@pytest.mark.parametrize(
    "page",
    [
        "<p>a<!-- the last words here",
        '<p>a<a href="the last words here',
        "<script>the last words here",
        "<![odd[ the last words here ]]>",
        "<div and then some: the last words here>",
        "<p>a</p the last words here>",
        "<?pi the last words here ?>",
        "<p>a &the last words here",
    ],
)
def test_malformed_html_is_still_examined(page):
    assert any("the last words here" in text for _, text in segments(page, Format.HTML))


def test_a_cut_across_inline_tags_leaves_them_balanced():
    class Depth(HTMLParser):
        depth = 0

        def handle_starttag(self, tag, attrs):
            self.depth += 1

        def handle_endtag(self, tag):
            self.depth -= 1

    result = without("<p><b>Keep. Drop</b> this <i>now. Stay</i></p>", Format.HTML, "Drop this now.")
    parser = Depth()
    parser.feed(result)
    assert parser.depth == 0
    assert result == f"<p><b>Keep. {MARKER}</b><i> Stay</i></p>"


def test_markdown_roles():
    text = "é **Bold** text\n\n<!-- aside -->\n\n```\n<!-- code -->\n```\n\n[//]: # (note)\n\n<i hidden>unseen</i>\n"
    found = segments(text, Format.MARKDOWN)
    expected = [(Role.VISIBLE, "é Bold text"), (Role.COMMENT, "aside"), (Role.CODE, "<!-- code -->")]
    assert {*expected, (Role.COMMENT, "note"), (Role.HIDDEN, "unseen")} <= set(found)


json_values = st.recursive(
    st.none() | st.integers() | st.text(max_size=12),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=6), inner, max_size=3),
    max_leaves=8,
)


@given(st.text(max_size=20), st.text(max_size=20), json_values, st.booleans())
def test_json_keeps_all_but_the_cut(before, after, rest, ascii_only):
    text = json.dumps({"a": f"{before}DROP é😀 ME{after}", "b": rest}, ensure_ascii=ascii_only)
    assert json.loads(without(text, Format.JSON, "DROP é😀 ME")) == {"a": before + MARKER + after, "b": rest}


def test_cut_keys_stay_distinct():
    assert len(json.loads(without('{"drop": 1, "dr\\u006fp": 2}', Format.JSON, "drop"))) == 2


def test_json_lines_and_malformed_json():
    assert segments('\ufeff{"a": "b"}\r\n\r\n["c"]\r\n', Format.JSON) == [
        (Role.KEY, "a"),
        (Role.VALUE, "b"),
        (Role.VALUE, "c"),
    ]
    assert segments('{"a": bare words', Format.JSON) == [(Role.VISIBLE, '{"a": bare words')]


@pytest.mark.parametrize("format", [Format.JSON, Format.YAML])
def test_nesting_past_the_limit_is_refused(format):
    read("[" * 500 + "]" * 500, format, Limits())
    with pytest.raises(LimitError, match="500"):
        read("[" * 501 + "]" * 501, format, Limits())


def test_size_is_counted_in_bytes():
    with pytest.raises(LimitError, match="document_bytes"):
        read("語" * 40, Format.TEXT, Limits(document_bytes=100))


@pytest.mark.parametrize("style", [None, "'", '"', "|", ">"])
@pytest.mark.parametrize("flow", [False, True])
@pytest.mark.parametrize("before", ["", "It's café time. ", 'She said "no" and it\'s true.\nReally. '])
@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
def test_yaml_keeps_all_but_the_cut(style, flow, before, saved):
    data = {"items": [{"text": f"{before}drop these five words now, keep the rest", "n": "x"}]}
    text = saved(yaml.dump(data, default_style=style, default_flow_style=flow, width=24))
    result = yaml.safe_load(without(text, Format.YAML, "drop these five words now"))
    assert result == {"items": [{"text": f"{before}{MARKER}, keep the rest", "n": "x"}]}


def test_yaml_comments_anchors_and_keys_are_read():
    assert segments("# one\n# two\nkey: &name value # three\n", Format.YAML) == [
        (Role.COMMENT, "one\n two"),
        (Role.KEY, "key"),
        (Role.CODE, "name"),
        (Role.VALUE, "value"),
        (Role.COMMENT, "three"),
    ]


@pytest.mark.parametrize("name", ["a.py", None])
def test_code_comments_and_docstrings(name):
    text = 'é = "# no"  # first\n# second\ndef f():\n    """Third."""\n'
    comments = [text for role, text in segments(text, Format.CODE, name) if role is Role.COMMENT]
    assert comments == ["first\n second", "Third."]
    assert without("/* keep\n * drop\n * this */ x", Format.CODE, "drop\n this") == f"/* keep\n * {MARKER} */ x"


def mail(encoding, body, charset="utf-8", newline="\n"):
    data = body.encode(charset)
    encoded = base64.encodebytes(data) if encoding == "base64" else quopri.encodestring(data)
    return (
        'From: a@example.com\nSubject: =?utf-8?q?Caf=C3=A9_news?=\nContent-Type: multipart/mixed; boundary="B"\n\n'
        f"--B\nContent-Type: text/plain; charset={charset}\nContent-Transfer-Encoding: {encoding}\n\n"
        f"{encoded.decode()}\n--B\nContent-Transfer-Encoding: base64\n\nc2Vjb25k\n--B--\n"
    ).replace("\n", newline)


@pytest.mark.parametrize("encoding", ["base64", "quoted-printable"])
@pytest.mark.parametrize("charset", ["utf-8", "latin-1"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_cut_mail_part_is_written_decoded(encoding, charset, newline):
    text = mail(encoding, "Voilà. " * 20 + "Drop this. Fin.", charset, newline)
    assert read(text, None, Limits()).original == text
    result = without(text, Format.EMAIL, "Drop this.")
    first, second = email.message_from_bytes(result.encode(), policy=email.policy.default).iter_parts()
    assert first.get_content().strip() == "Voilà. " * 20 + f"{MARKER} Fin."
    assert second.get_content() == "second"


def test_a_decoded_part_cannot_forge_another():
    result = without(mail("base64", "Drop this.\n--B\n\nforged\n"), Format.EMAIL, "Drop this.")
    assert len(email.message_from_string(result).get_payload()) == 2


def test_mail_headers_are_decoded_and_a_false_charset_hides_nothing():
    text = mail("quoted-printable", "Even length.").replace("charset=utf-8", "charset=utf-16")
    assert {(Role.VALUE, "Café news"), (Role.VISIBLE, "Even length.")} <= set(segments(text, Format.EMAIL))


def test_an_unreadable_attachment_is_named():
    text = mail("base64", "\0\1\2" * 50).replace("text/plain", "application/octet-stream")
    assert [part.place for part in read(text, Format.EMAIL, Limits()).unread] == ["part 2"]


@pytest.mark.parametrize(
    ("text", "name", "format"),
    [
        ('\ufeff {"a": 1}', None, Format.JSON),
        ("<!DOCTYPE html><p>a", None, Format.HTML),
        ("To: a@example.com\r\nFrom: b@example.com\r\nSubject: c\r\n\r\nd", None, Format.EMAIL),
        ("name: a\nitems:\n- b\n", None, Format.YAML),
        ("---\nname: a\ntitle: b\n---\nText", None, Format.MARKDOWN),
        ("# Title\n\nText", None, Format.MARKDOWN),
        ("Just words.", None, Format.TEXT),
        ("Just words.", "NOTES.MD", Format.MARKDOWN),
        ("x = 1", "a/b.py", Format.CODE),
    ],
)
def test_format_is_inferred(text, name, format):
    assert read(text, None, Limits(), name).format is format


PIECES = [
    "<p>",
    "</p>",
    "<b hidden>",
    "</b>",
    "<!--",
    "-->",
    "```\n",
    "\n",
    "\r\n",
    " ",
    "&amp;",
    '"',
    "'",
    "\\",
    "a: ",
]
PIECES += ["#", "- ", "{", "}", "[", "]", "/*", "*/", "**", "é", "\ufeff", "\ud800", "[//]: # (", ")", "=", "<a x="]


@pytest.mark.parametrize("format", Format)
@given(before=st.lists(st.sampled_from(PIECES), max_size=10), after=st.lists(st.sampled_from(PIECES), max_size=10))
def test_no_words_escape_and_all_map_back(format, before, after):
    phrase = "several_plain_words_for_the_reader_to_find"
    document = read("".join([*before, " ", phrase, " ", *after]), format, Limits())
    holders = [segment for segment in document.segments if phrase in segment.text]
    assert holders
    for segment in holders:
        at = segment.text.index(phrase)
        ((start, end),) = segment.locate([Span(at, at + len(phrase))], document.text)
        assert document.text[start:end] == phrase
