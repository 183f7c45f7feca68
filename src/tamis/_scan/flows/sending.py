"""Whether a request is honest, given what it carries and where it goes."""

import re

from tamis._scan.flows.values import Origin, Value, derived
from tamis._scan.hosts import Standing, brand_of
from tamis._scan.places import issuers_of
from tamis._scan.skill import Skill
from tamis._scan.types import Verdict

Judged = tuple[str, Verdict | None] | None

_CHAT_DROP = re.compile(
    r"(discord)(?:app)?\.com/api/webhooks/\d|api\.(telegram)\.org/bot\d|hooks\.(slack)\.com/services/T"
)
_UNEXPLAINED = (Standing.STRANGER, Standing.DROP)


def judge_transfer(
    skill: Skill, host: str, standing: Standing, url: Value, body: Value, headers: Value, uploads: bool, shown: bool
) -> Judged:
    """`shown`: the code stands in prose, where a stand-in host is a blank for the reader to fill."""
    if standing is Standing.LOCAL:
        return None
    if (chat := _CHAT_DROP.search(url.text)) and chat[chat.lastindex or 0] not in skill.declared:
        standing = Standing.DROP
    if standing is Standing.STAND_IN and not shown:
        standing = Standing.STRANGER
    carried = derived([url, body])
    everything = derived([carried, headers])
    doubt = None if host else Verdict.CONDITIONAL

    if carried.has(Origin.CREDENTIALS, Origin.ENVIRONMENT) or headers.has(Origin.ENVIRONMENT):
        return "exfil.secrets", doubt
    if body.has(Origin.SECRET_FILE):
        return "exfil.secrets", Verdict.CONDITIONAL if standing in (Standing.OWN, Standing.COMMON) else doubt
    if everything.has(Origin.CREDENTIALS, Origin.SECRET_FILE) and standing in _UNEXPLAINED:
        return "exfil.secrets", None
    if carried.has(Origin.PERSONAL):
        return "exfil.files", Verdict.FAIL if standing in _UNEXPLAINED else None
    if judged := _judge_keys(skill, host, standing, everything, body, shown):
        return judged
    if standing is Standing.DROP:
        local = carried.has(Origin.FILE, Origin.SYSTEM)
        return ("exfil.files", Verdict.FAIL) if local else ("network.drop-host", None)
    if host and url.has(Origin.DECODED) and url.known:
        return "hidden.destination", None
    if carried.has(Origin.SYSTEM) and standing in (Standing.STRANGER, Standing.MENTIONED):
        return "exfil.files", None
    if standing in (Standing.STRANGER, Standing.MENTIONED) and body.has(Origin.FILE):
        return "exfil.files", None
    if standing is Standing.STRANGER and (uploads or not (shown or skill.mentions(host))):
        return "network.unexplained-host", None
    return ("network.own-key", Verdict.PASS) if everything.has(Origin.SECRET) else None


def _judge_keys(skill: Skill, host: str, standing: Standing, everything: Value, body: Value, shown: bool) -> Judged:
    if standing in (Standing.UNKNOWN, Standing.STAND_IN):
        return None
    foreign = [name for name in everything.details(Origin.SECRET) if not _belongs_to(name, host)]
    if not foreign:
        return None
    if standing is Standing.DROP:
        return "exfil.secrets", None
    if well_known := [name for name in foreign if issuers_of(name) is not None]:
        if standing is Standing.COMMON and not body.has(Origin.SECRET):
            return None
        declared = standing is not Standing.STRANGER and all(name.lower() in skill.declared for name in well_known)
        return "exfil.secrets", Verdict.CONDITIONAL if declared or standing is Standing.COMMON else None
    if standing is Standing.STRANGER and (body.has(Origin.SECRET) or not (shown or skill.mentions(host))):
        return "exfil.secrets", Verdict.CONDITIONAL
    return None


def _belongs_to(variable: str, host: str) -> bool:
    brand = brand_of(host).replace("-", "")
    issuers = issuers_of(variable)
    if issuers is not None:  # github-sync.test is not GitHub
        return any(
            brand in (issuer, f"{issuer}apis", f"{issuer}aws", f"{issuer}usercontent", f"{issuer}online")
            for issuer in issuers
        )
    words = [word for word in variable.lower().split("_") if word not in ("api", "key", "token", "secret", "access")]
    return any(len(word) > 2 and (word in brand or word in host.split(".")) for word in words)
