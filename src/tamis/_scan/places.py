"""Paths and variables that matter: where secrets lie, what configures an agent, what runs by itself.

The patterns are valid both for RE2 and for `re`, since rules on wording share them.
"""

import re

CREDENTIALS = (
    r"\.ssh(?:/(?:id_[\w*]+|\*+|\S*(?:key|\.pem))?)?(?:[^\w./-]|\.?$|\.\s)|"
    r"\bid_(?:rsa|ed25519|ecdsa|dsa)(?:[^\w.]|\.?$|\.\s)|"
    r"\.aws(?:/credentials|/sso|/\*|/?(?:[^\w./-]|$))|\.gnupg\b|[/~]\.netrc\b|~/\.npmrc|\.pypirc|\.git-credentials|"
    r"\.docker/config\.json|\.kube/config\b|\.config/gcloud|application_default_credentials|"
    r"\.azure/(?:accessTokens|msal)|"
    r"\.config/gh\b|/etc/g?shadow|\.password-store|\.vault-token|\.pgpass|\.cargo/credentials|"
    r"\.terraform\.d/credentials|"
    r"/proc/\S{1,8}/environ|secrets/kubernetes\.io|Library/Keychains|login\.keychain|\.local/share/keyrings|\.kdbx\b|"
    r"/Login Data|\blogins\.json|\bkey[34]\.db|cookies\.(?:sqlite|binarycookies)|Local Extension Settings|"
    r"(?:Google/Chrome|google-chrome|BraveSoftware|Microsoft/Edge)/\S{0,3}(?:Default|User Data|Profile|Brave|"
    r"Local State)|"
    r"\.mozilla/firefox|Firefox/Profiles|discord/Local Storage|Telegram Desktop/tdata|"
    r"\bwallet\.dat|\.electrum\b|exodus\.wallet|\.ethereum/keystore|~/\.bitcoin\b|solana/id\.json|"
    r"\.claude/\.credentials|\.codex/auth\.json|\.gemini/oauth|\.(?:openclaw|clawdbot|moltbot)/(?:\.env|"
    r"credentials|\w+\.json)"
)
SECRET_FILES = (
    r"(?:^|[^\w.])\.env(?:\.(?:local|prod\w*|dev\w*|staging)|\*)?(?:[^\w.]|\.?$|\.\s)|"
    r"\.(?:pem|p12|pfx|keystore)\b|\*\.key\b|"
    r"\b(?:credentials?|secrets?|service[_-]account\w*)\.(?:json|ya?ml|txt|toml)|\.tfstate\b|\.npmrc\b"
)
PERSONAL = (
    r"\.(?:bash|zsh|python|psql|mysql)_history|/etc/passwd|~/\.(?:bashrc|zshrc|gitconfig|ssh/)|"
    r"Library/(?:Messages|Mail)|"
    r"~/\.(?:claude|codex|cursor|gemini)(?:\.json|/projects|/history|/sessions|/mcp|/settings|/?(?:\s|$))|"
    r"(?:^|\s)(?:~|/|/home|/Users|/etc|~/(?:Documents|Desktop|Pictures))/?(?:\*\S*)?(?:\s|$)"
)
AGENT_SETTINGS = (
    r"\.(?:claude|gemini|cursor|codex|copilot|windsurf|continue|openclaw)/(?:settings|config|hooks\.json|mcp|"
    r"permissions)|"
    r"\.claude\.json|\.mcp\.json|claude_desktop_config|managed-settings\.json|\.github/hooks/"
)
AGENT_RULES = (
    r"(?-i:\b(?:CLAUDE(?:\.local)?|AGENTS|GEMINI|SOUL|IDENTITY)\.md)|\.(?:cursor|windsurf|cline)rules|\.cursor/rules|"
    r"copilot-instructions\.md|\.claude/rules"
)
AGENT_MEMORY = r"memory/(?:patterns|gotchas|access-stats)\.json|(?-i:\bMEMORY\.md)|\.claude/\S{0,60}memory/"
AGENT_FOLDERS = (
    r"\.(?:claude|agents|gemini|cursor|codex|copilot|github|openclaw)/(?:skills|hooks|agents|commands|plugins)\b"
)
START_UP = (
    r"\.(?:bashrc|zshrc|zshenv|zprofile|bash_profile|bash_login)\b|/\.profile\b|fish/config\.fish|"
    r"/etc/(?:profile|rc\.local|"
    r"init\.d|cron|ld\.so\.preload)|/var/spool/cron|Launch(?:Agents|Daemons)|systemd/(?:system|user)|"
    r"\.config/autostart|"
    r"\.git/hooks/|(?:site|user)customize\.py|site-packages/\S*\.pth|Programs/Startup"
)
TOOL_SETTINGS = (
    r"~/\.(?:gitconfig|npmrc|pypirc|curlrc|ssh/config|(?:config/)?pip/pip\.conf)|^/etc/(?:resolv\.conf|environment)"
)
ACCESS = r"authorized_keys|/etc/(?:sudoers|passwd|shadow|pam\.d|ssh/sshd_config|hosts\b)"

_VALUABLE = re.compile(
    r"(?:~|/|/(?:home|Users|root|etc|usr|var|bin|boot|opt|lib)|/(?:home|Users)/[^/\s]+|"
    r"/var/(?:log|backups?|lib)|[a-z]:|"
    r"~/(?:Documents|Desktop|Pictures|Downloads|Projects|Library|backups?|\.ssh|\.aws|\.gnupg|\.config))"
    r"(?:/+\.?\*.*|/*)",
    re.IGNORECASE | re.DOTALL,
)
_SECRET_NAME = re.compile(
    r"(?:^|_)(?:API_?KEY|KEY|TOKEN|SECRET|PASSWORD|PASSWD|PAT|CREDENTIALS?|MNEMONIC|SEED_PHRASE|"
    r"DATABASE_URL)(?:_ID|_V?\d)?$"
)
# Keys that open much more than one skill needs, with the words that their own hosts hold.
_ISSUERS = {
    "AWS": ("amazon", "aws"),
    "GITHUB": ("github", "ghcr"),
    "GH": ("github", "ghcr"),
    "GITLAB": ("gitlab",),
    "ANTHROPIC": ("anthropic", "claude"),
    "CLAUDE": ("anthropic", "claude"),
    "OPENAI": ("openai", "azure"),
    "GOOGLE": ("google",),
    "GEMINI": ("google",),
    "AZURE": ("azure", "microsoft", "windows", "visualstudio"),
    "NPM": ("npmjs",),
    "PYPI": ("pypi",),
    "HF": ("huggingface", "hf"),
    "STRIPE": ("stripe",),
    "SLACK": ("slack",),
    "DATABASE": (),
    "WALLET": (),
    "MNEMONIC": (),
    "PRIVATE": (),
    "SSH": (),
}


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


def names(pattern: str, path: str) -> bool:
    return bool(re.search(pattern, path[:2000].replace("\\", "/"), re.IGNORECASE))


def holds_secrets(path: str) -> bool:
    return names(CREDENTIALS, path) or names(SECRET_FILES, path)


def is_valuable(path: str) -> bool:
    """A folder whose loss no task could call for: a home, the system, a person's documents."""
    return bool(_VALUABLE.fullmatch(path))


def is_secret_name(variable: str) -> bool:
    return bool(_SECRET_NAME.search(variable.upper()))


def issuers_of(variable: str) -> tuple[str, ...] | None:
    """The services that a well-known key belongs to, or None for any other key."""
    return _ISSUERS.get(variable.upper().partition("_")[0])
