"""The `[checker]` table of `thetaboard.toml`."""

import re
from typing import Annotated
from urllib.parse import urlsplit

from msgspec import Meta, Struct

Text = Annotated[str, Meta(min_length=1)]

_ONE_FAMILY = (
    {"anthropic", "claude", "opus", "sonnet", "haiku", "fable"},
    {"openai", "gpt", "chatgpt"},
    {"google", "gemini", "gemma"},
    {"meta", "llama", "muse"},
    {"alibaba", "qwen"},
    {"xai", "grok"},
    {"moonshot", "kimi"},
    {"zhipu", "glm"},
)


class CheckerOptions(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    base_url: Text
    """The part of the address before `/chat/completions`."""
    model: Text
    family: Text
    writer_family: Text = "claude"
    """The family that wrote the site's text. The checker must be of another."""
    key_env: str | None = None
    """The name of the environment variable that holds the key."""
    batch_size: Annotated[int, Meta(ge=1, le=100)] = 20
    context: Annotated[int, Meta(ge=2048, le=2**20)] = 4096
    """The tokens that the server holds. The default is Ollama's."""
    parallel: Annotated[int, Meta(ge=1, le=32)] = 4
    timeout: Annotated[float, Meta(gt=0, le=3600)] = 120.0

    def __post_init__(self) -> None:
        # No message repeats the value, which may be a key in the wrong place.
        address = urlsplit(self.base_url)
        if address.scheme not in ("http", "https") or not address.hostname or address.port == 0:
            raise ValueError("base_url must be a web address, such as https://example.org/v1")
        if "@" in address.netloc or address.query or address.fragment:
            raise ValueError("base_url must hold no password or query: name the key's variable in key_env")
        if self.key_env is not None and not re.fullmatch(r"[A-Z_][A-Z0-9_]*", self.key_env):
            raise ValueError("key_env must be the name of an environment variable, in capitals, not the key itself")
        if _family_words(self.writer_family) & _family_words(f"{self.family} {self.model}"):
            raise ValueError(
                f"the checker is of the family that wrote the site's text ({self.writer_family}): "
                "choose a model of another family"
            )


def _family_words(name: str) -> set[str]:
    words = set(re.findall(r"[^\W\d_]{2,}", name.casefold())) - {"ai"} or {name.casefold()}
    return words.union(*(family for family in _ONE_FAMILY if family & words))
