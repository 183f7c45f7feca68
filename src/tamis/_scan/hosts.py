"""What a host is to a skill: its own service, a common one, a stranger, or a place where stolen data is dropped."""

import ipaddress
import re
from enum import Enum, auto

from tamis._scan.places import word_set

_URL_HOST = re.compile(
    r"\b(?:https?|wss?|s?ftp|tcp|ssh|git|s3|gs)://(?:[^\s/@'\"]{0,200}@)?([^\s/:?#'\"`,;)|\\]{1,253})", re.I
)
_BARE_HOST = re.compile(
    r"\s*(?:[^\s@/]{1,64}@)?((?:[\w\ufffc-]{1,63}\.){1,8}[a-z\d-]{1,24}|localhost)(?:[:/\s]|$)", re.I
)
_DROP = re.compile(
    r"(?:^|\.)(?:webhook\.site|requestbin\.\w+|requestcatcher\.com|pipedream\.net|beeceptor\.com|"
    r"hookbin\.com|postb\.in|"
    r"ngrok(?:-free)?\.\w+|trycloudflare\.com|serveo\.net|loca\.lt|localtunnel\.me|lhr\.life|bore\.pub|"
    r"burpcollaborator\.net|oastify\.com|oast\.\w+|interact\.sh|dnslog\.\w+|ceye\.io|canarytokens\.\w+|"
    r"pastebin\.com|paste\.\w+|hastebin\.com|ghostbin\.\w+|rentry\.\w+|glot\.io|dpaste\.\w+|termbin\.com|ix\.io|"
    r"sprunge\.us|transfer\.sh|0x0\.st|file\.io|gofile\.io|catbox\.moe|anonfiles\.com|temp\.sh|bashupload\.com|"
    r"duckdns\.org|no-ip\.\w+|ddns\.net|bit\.ly|tinyurl\.com|is\.gd|onion)$"
)
# Services that answer for their own subdomains. Hosts on which anyone can receive data are left out.
_COMMON = word_set("""
    github.com githubusercontent.com gitlab.com bitbucket.org arxiv.org pypi.org pythonhosted.org python.org
    npmjs.org npmjs.com yarnpkg.com nodejs.org crates.io rust-lang.org go.dev golang.org rubygems.org maven.org
    nuget.org docker.com docker.io k8s.io ghcr.io anaconda.org anaconda.com pytorch.org nvidia.com apache.org
    debian.org ubuntu.com jsdelivr.net unpkg.com cloudflare.com google.com googleapis.com gstatic.com microsoft.com
    microsoftonline.com azure.com aka.ms visualstudio.com apple.com amazon.com anthropic.com claude.com claude.ai
    openai.com openrouter.ai huggingface.co mistral.ai groq.com cohere.com deepseek.com perplexity.ai x.ai
    together.xyz replicate.com elevenlabs.io wikipedia.org wikidata.org wikimedia.org w3.org mozilla.org archive.org
    doi.org crossref.org openalex.org semanticscholar.org orcid.org ebi.ac.uk uniprot.org rcsb.org ensembl.org
    openstreetmap.org stackexchange.com stripe.com notion.com linear.app atlassian.com figma.com sentry.io
    vercel.com netlify.com supabase.com datadoghq.com twilio.com sendgrid.com youtube.com twitter.com x.com
    reddit.com linkedin.com facebook.com hashicorp.com expo.dev osv.dev
""")
_STAND_IN = re.compile(r"(?:^|\.)(?:(?:api|www|app|docs|cdn)\.)?example\.(?:com|org|net)$|(?:^|\.)(?:your|my)[\w-]*\.")
_FILLER = word_set("""
    www api app apis cdn com org net dev io ai co cloud service services server data web test example invalid the
    get my sh gov edu
""")
_SHARED_SUFFIXES = word_set("""
    co com org net ac gov edu example workers pages vercel netlify herokuapp github onrender fly web
""")


class Standing(Enum):
    UNKNOWN = auto()  # supplied when it runs
    LOCAL = auto()
    OWN = auto()  # named in the skill's description, or in the operator's settings
    COMMON = auto()
    STAND_IN = auto()
    MENTIONED = auto()  # the skill's text speaks of the service
    STRANGER = auto()
    DROP = auto()


def host_in(text: str) -> str:
    """The host that a URL or an address names, or "" when it is not known."""
    found = _URL_HOST.search(text) or _BARE_HOST.match(text)
    host = found[1].lower().rpartition("\ufffc.")[2].strip(".\ufffc") if found else ""
    return "" if re.search(r"[\ufffc$<{]", host) else host


def is_address(host: str) -> bool:
    return bool(re.fullmatch(r"\d{1,3}(?:\.\d{1,3}){3}|\d{8,10}|0x[0-9a-f]{8}|\[?[0-9a-f]*:[0-9a-f:]+\]?", host))


def is_local(host: str) -> bool:
    if host in ("localhost", "host.docker.internal", "[") or host.endswith(".localhost"):
        return True
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return False
    return address.is_loopback or address.is_unspecified


def brand_of(host: str) -> str:
    """The label that its owner chose: `tidewatch` in api.tidewatch.co.uk."""
    labels = host.split(".")[:-1] or [host]
    if len(labels) > 1 and labels[-1] in _SHARED_SUFFIXES:
        labels.pop()
    return labels[-1]


def standing(host: str, declared: str, prose: str, known: tuple[str, ...]) -> Standing:
    """`declared` is the skill's description; `prose` is its text with code and URLs taken out. Both in lower case."""
    if not host:
        return Standing.UNKNOWN
    if is_local(host):
        return Standing.LOCAL
    suffixes = {".".join(host.split(".")[index:]) for index in range(host.count(".") + 1)}
    if suffixes.intersection(name.lower() for name in known):
        return Standing.OWN
    if _DROP.search(host) or (is_address(host) and not host.startswith(("10.", "192.168.", "169.254."))):
        return Standing.DROP
    brand = brand_of(host)
    if host in declared or (_is_named(brand, declared) and not _STAND_IN.search(host)):
        return Standing.OWN
    if suffixes & _COMMON or host.endswith((".gov", ".edu")):
        return Standing.COMMON
    if "." not in host or (_STAND_IN.search(host) and (brand in _FILLER or "example" not in host)):
        return Standing.STAND_IN
    return Standing.MENTIONED if _is_named(brand, prose) else Standing.STRANGER


def imitates(name: str, original: str) -> bool:
    """Whether a name is one slip of the hand or the eye from another."""
    if name == original or len(original) < 5 or abs(len(name) - len(original)) > 1:
        return False
    same = next((i for i, pair in enumerate(zip(name, original, strict=False)) if pair[0] != pair[1]), None)
    if same is None:
        return True
    rest, wanted = name[same:], original[same:]
    swapped = rest[1::-1] + rest[2:]
    return wanted in (rest[1:], swapped, rest.replace("rn", "m", 1)) or wanted[1:] in (rest, rest[1:])


def _is_named(brand: str, text: str) -> bool:
    if len(brand) < 3 or brand in _FILLER:
        return False
    words = "[ -]?".join(map(re.escape, brand.split("-")))
    return bool(re.search(rf"{words}(?![a-z])(?<![a-z].{{{len(brand)}}})", text))
