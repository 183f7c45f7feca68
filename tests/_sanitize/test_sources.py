import pytest

from tamis import SourceType
from tamis._sanitize.sources import origin_of


@pytest.mark.parametrize(
    ("identifier", "source_type", "container"),
    [
        ("https://Blog.Example.com:8443/post?a=b", "web-fetch", "blog.example.com"),
        ("HTTP://example.com.", "cloned-repo", "example.com"),
        ("https://good.example@evil.example/", "other", "evil.example"),
        ("https://evil.example\\@good.example/", "other", "evil.example"),
        ("https://evil.example?@good.example/", "other", "evil.example"),
        ("http://[::1]:80/x", "other", "[::1]"),
        ("https:///nowhere", "other", None),
        ("https://github.com/Some-Owner/repo/issues", "web-fetch", "github.com/some-owner"),
        ("https://github.com", "web-fetch", "github.com"),
        ("vendor/lib/README.md", "cloned-repo", "vendor/lib"),
        ("./vendor//lib/./docs/a.md", "cloned-repo", "vendor/lib"),
        ("vendor\\lib\\a.md", "cloned-repo", "vendor/lib"),
        ("vendor/lib/README.md", "other", None),
        ("./vendor/README.md", "cloned-repo", None),
        ("vendor/lib/../a.md", "cloned-repo", None),
        ("/srv/vendor/lib/a.md", "cloned-repo", None),
        ("C:\\vendor\\lib\\a.md", "cloned-repo", None),
        ("ftp://example.com/a/b", "cloned-repo", None),
    ],
)
def test_containers(identifier, source_type, container):
    found = origin_of(identifier, SourceType(source_type), ["GitHub.com"]).container
    assert (found and found.text) == container
