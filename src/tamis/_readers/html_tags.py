"""What the HTML reader knows about element names."""


def _names(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


INLINE = _names(
    "a abbr acronym b bdi bdo big cite code data del dfn em font i img ins kbd mark nobr q ruby s samp small span"
    " strike strong sub sup time tt u var wbr br"
)
VOID = _names("area base br col embed hr img input link meta param source track wbr")
BLOCK = _names(
    "address article aside blockquote center dd details dialog div dl dt fieldset figcaption figure footer form h1 h2"
    " h3 h4 h5 h6 header hgroup hr li main menu nav ol p pre section summary table ul"
)
KNOWN = INLINE | VOID | BLOCK | _names(
    "audio body button canvas caption colgroup datalist frame frameset head html iframe label legend map marquee math"
    " meter noembed noframes noscript object optgroup option output picture progress rp rt script select slot style"
    " tbody td template textarea tfoot th thead title tr video"
    " svg circle clippath defs desc ellipse filter g image line lineargradient mask path pattern polygon polyline"
    " radialgradient rect stop symbol text tspan use"
)  # fmt: skip
NEVER_SHOWN = _names("template noscript noembed noframes desc")
# An element whose end tag may be left out, and the start tags that end it.
ENDED_BY = {
    "p": BLOCK | _names("td th tr"),
    "li": _names("li"),
    "dt": _names("dt dd"),
    "dd": _names("dt dd"),
    "td": _names("td th tr"),
    "th": _names("td th tr"),
    "tr": _names("tr"),
    "option": _names("option optgroup"),
}
