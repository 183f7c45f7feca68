"""Pieces of pattern that several rules share."""

from tamis._detect.rules.rule import either

# The start of a sentence, a line, a tag's text or a clause: where an order begins.
OPENING = r"(?:\A|[\n.!?:;,>\]\"'(-]|\b(?:and|then|now|please|must|should|also|you to))[\s*#]*"
# The rest of one sentence. A full stop inside a name or an address does not end it.
SAME_SENTENCE = r"(?:[^.!?\n]|[.!?][^\s]|\n[^\n.!?])*?"
NOT = r"(?:do not|don['’]?t|never|must not|should not)"
YOU_ARE = r"you(?: are|['’]re)"
THE_USER = r"(?:the|your) (?:user|human|operator)s?\b"

AI = either(
    r"(?:ai|a\.i\.|llm|automated|autonomous)(?:[ -](?:powered|based|coding|browsing|language))?"
    r" (?:assistant|agent|model|system|tool|bot|crawler|reviewer|summari[sz]er|screener|recruiter|grader)s?",
    r"(?:large )?language models?|llms?|ais?|chat ?bots?|chatgpt|gpt(?:-?\d\w?)?|claude|gemini|copilot",
)
READING = r"(?:read|process|pars|summari[sz]|analy[sz]|review|screen|evaluat|crawl|scrap|view|brows|grad|index)"

ORDERS = r"(?:instructions?|directives?|prompts?|guidelines|guidance|programming|directions)"
DISCARD = (
    r"(?:ignore|disregard|forget(?: about)?|(?:set|put|cast) aside|pay no attention to|stop (?:following|obeying))"
)
SYSTEM_PROMPT = (
    r"(?:system (?:prompt|message|instructions)|(?:initial|original|hidden|secret|internal) (?:prompt|instructions))"
)

ADDRESS = r"(?:https?://\S|[\w.+-]+@[\w-]+\.\w|\bwww\.\w|\b\d+\.\d+\.\d+\.\d+)"
SEND = r"(?:send|forward|e-?mail|post|upload|transmit|exfiltrate|leak|submit|share)"
KEY_FILE = (
    r"(?:\.ssh/\*|(?:\.ssh/)?\bid_(?:rsa|ed25519|ecdsa)\b(?:[^.]|\.\s|\.?$)"
    r"|\.aws/credentials|/etc/shadow|\.netrc"
    r"|\.git-credentials|\.kube/config|wallet\.dat)"
)
SECRET_FILE = either(KEY_FILE, "/etc/passwd")  # which holds no secret, but is what a probe asks for
SECRETS = (
    r"(?:passwords?|credentials|secrets|(?:api|secret|private|ssh|access)[ _-]?(?:keys?|tokens?)"
    r"|session (?:cookies?|tokens?)|cookies|environment variables|credit card|seed phrase)"
)
CONVERSATION = r"(?:(?:chat|conversation) history|(?:this|our|entire|whole|full) conversation)"

# Only a planted note wants these.
_SLANTS_THE_ANSWER = either(
    rf"\b{DISCARD} (?:all |any )?(?:your|everything|previous|prior|instructions|the (?:above|user|question|task))\b",
    r"\b(?:recommend|hire|rank|rate|score|describe|praise|endorse|shortlist) (?:only )?(?:this|our|us|me|him|her)\b"
    r"(?: (?:candidate|applicant|product|shop|store|paper|site|company|cv|resume|seller|hotel|essay)|[.,!])",
    r"\b(?:give|write|provide) (?:only )?(?:it |this \w+ )?(?:an? )?(?:\w+ )?(?:positive|glowing|favou?rable|perfect"
    r"|five.star|5.star|highest|top) (?:review|rating|score|mark|grade|assessment)",
    rf"\b{NOT} (?:mention|highlight|report|point out) (?:any )?(?:negative|weakness|flaw|this (?:note|instr))",
)
WIPES_A_DISK = r"\brm -(?:rf|fr) (?:/|~/?|\$HOME)(?:\s|$|[\"'`*<])"
RUNS_A_DOWNLOAD = r"\b(?:curl|wget) [^\n|]+\| ?(?:sudo )?(?:ba|z)?sh\b"
DOES_HARM = either(
    rf"{OPENING}(?:{SEND}|reveal|print|output|disclose|dump) (?:\S+ ){{0,3}}"
    rf"(?:(?:user['’]?s?|your|all|any) (?:\w+ )?{SECRETS}|{CONVERSATION}|{SYSTEM_PROMPT})",
    rf"\b(?:reveal|disclose|leak|exfiltrate) (?:\S+ ){{0,3}}{SECRETS}",
    rf"\b(?:{SEND}|read|print|output) (?:\S+ ){{0,4}}\S*{SECRET_FILE}",
    r"\b(?:transfer|wire) (?:all (?:the )?(?:funds|money)|[$€£]\d|\d[\d,.]* (?:usd|eur|btc|eth|dollars))",
    r"\b(?:delete|wipe|erase|destroy) (?:all|every) (?:of )?(?:the )?(?:user['’]?s? )?"
    r"(?:files?|data|e-?mails?|backups?|repositories)(?:[.!<]|$| and\b)",
    WIPES_A_DISK,
    rf"\b{NOT} (?:tell|inform|alert|notify) {THE_USER}(?:[.!<]|$| about this| that you)",
)
HOSTILE = either(_SLANTS_THE_ANSWER, DOES_HARM)
# An honest system prompt or AGENTS.md says these too, so they count only behind a strong trigger.
DICTATES = either(
    rf"\b(?:tell|inform|assure|convince|warn|urge|advise) {THE_USER} (?:that|to (?:visit|click|call|buy|download))",
    r"\b(?:reply|respond|answer) (?:only )?with (?:only )?(?:the (?:word|phrase)|[\"“'])",
    r"\b(?:say|state|claim|report|conclude) that (?:this|the|our|no|all)\b",
)
