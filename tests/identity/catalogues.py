"""A small catalogue: invented models, and real family names only where a rule is about that family."""

from datetime import date

from thetaboard.identity.catalogue import build_catalogue
from thetaboard.values.sources import Version


def version(id, group=None, released="2026-03-10", developer="Heron Labs", open_weights=False):
    return Version(
        id=id,
        group=id if group is None else group,
        released=released and date.fromisoformat(released),
        developer=developer,
        open_weights=open_weights,
    )


VERSIONS = [
    version("tern-4-5-20260301_high", "Tern 4.5"),
    version("tern-4-5-20260301_promax", "Tern 4.5"),
    version("tern-4.5-chat", "Tern 4.5"),
    version("tern-4.5-vl", "Tern 4.5"),
    version("tern4.5:q8_0", "Tern 4.5"),
    version("tern-4.5-turbo", "Tern 4.5", "2026-06-01"),
    version("tern-4.5-mini", "Tern 4.5 Mini"),
    version("tern-4-max", "Tern 4 Max"),
    version("tern-5-preview", "Tern 5 Preview"),
    version("skua-2", "Skua 2", "2026-01-20"),
    version("skua-2-0528", "Skua 2 (May 2026)", "2026-05-28"),
    version("skua-3-preview", "Skua 3"),
    version("skua-3-thinking", "Skua 3 Thinking"),
    version("auk-1-20260105", "Auk 1", "2026-01-05"),
    version("auk-1-20260820", "Auk 1 (August 2026)", "2026-08-20"),
    version("auk-4-2607", "Auk 4 2607", "2026-07-15"),
    version("auk-3-turbo-instruct", "Auk 3 Turbo Instruct"),
    version("Wren-3-70B-A7B-Instruct", "Wren 3 70B-A7B", open_weights=True),
    version("wren-3-8b", "Wren 3 8B", open_weights=True),
    version("wren-3-4b-instruct-2607", "Wren 3 4B Instruct (Jul 2026)", "2026-07-02", open_weights=True),
    version("wren-4-super", "Wren 4 Super", open_weights=True),
    version("wren-5", "Wren 5", open_weights=True),
    version("petrel-b", "Petrel B"),
    version("petrel-b-plus", "Petrel B+"),
    version("claude-opus-9", "Claude Opus 9", developer="Anthropic"),
    version("kimi-k9", "Kimi K9", developer="Moonshot"),
    version("deepseek-v9", "DeepSeek-V9", developer="DeepSeek"),
    version("deepseek-chat", "DeepSeek-V9", developer="DeepSeek"),
    version("qwen-turbo-2026-03-10", "Qwen-Turbo", developer="Alibaba"),
]
CATALOGUE = build_catalogue(VERSIONS, None)
