"""Take off what a host, a cloud or a router puts around a model's name."""

import re
from typing import Literal, NamedTuple

from thetaboard.identity.vocabulary import VOCABULARY

Style = Literal["repository", "served", "untagged"]
"""How a host names models. Without "Instruct", a repository holds the base checkpoint and a service runs the tuned one.

An Ollama name without a tag is whichever size Ollama has made the default.
"""

_PRICE_TIER = re.compile(r":(?:free|batch|nitro|floor|exacto)\b|\((?:free|batch)\)|\[1m\]")
_REGION = r"(?:af|ap|apac|au|ca|eu|global|il|in|jp|me|mx|sa|us)(?:-[a-z]+)*(?:-\d)?"
_ROUTE = re.compile(
    rf"""[a-z.\ ]+:\  | (?:
        # Any other kind of Bedrock or Vertex resource may be the customer's own fine-tune.
        arn:aws[a-z-]*:bedrock:[^/]*:(?:foundation-model|inference-profile)/
      | projects/[^/]+/locations/[^/]+/(?=publishers/)
        # A step has no version number in it, so "gpt-5/o3" keeps both of its models.
      | (?: [a-z_.@*-]* | [a-z]{{2,}}\d\d | 01-ai | \d-month-commitment | azureml: )/
      | {_REGION}[./] | databricks- | fw-
    )+""",
    re.VERBOSE,
)
# Bedrock puts the vendor first. In "deepseek.r1" it is also the family, and Claude's ids are often quoted without it.
_VENDOR = re.compile(r"[a-z]{3,}\.(?=[a-z]{3})|(?=[a-z]{3,}\.[a-z]|claude.*-v1\b)")
# A later revision may be another model, unless a date says which. In "nova-pro-v1:0" it is the only version there is.
_REVISION = re.compile(r"(?<=\d{8})-v\d:0|-v\d(?=@\d{8})|(\d.*?)-v?1:0|@(?:default|001)\b|(@\d{4})-001|/versions/1$")
_BARE_REVISION = re.compile(r"(\d.*)-v1(?![\w.:])")
_MINOR_VERSION = re.compile(r"(?<=v\d):(\d)\b")
_CONTEXT = re.compile(r"(?<=:\d):\d+k\b")
_SERVICE = re.compile(r"-maas\b|:cloud\b|(:\w+)-cloud\b")
_SIZE_TAG = re.compile(r":e?\d[\d.x]*[bmt]\b")
_CHECKPOINT = re.compile(r"-hf\b")


class Unwrapped(NamedTuple):
    text: str
    style: Style | None


def is_price_tier(text: str) -> bool:
    return _PRICE_TIER.search(text.casefold()) is not None


def without_price_tier(text: str) -> str:
    return _PRICE_TIER.sub("", text)


def unwrap(text: str) -> Unwrapped:
    """`text` is in lower case."""
    route = found[0] if (found := _ROUTE.match(text)) else ""
    name = _CONTEXT.sub("", text.removeprefix(route))
    for cloud_id, meant in VOCABULARY.cloud_ids.items():
        name = name.replace(cloud_id, meant)
    if vendor := _VENDOR.match(name):
        name = _BARE_REVISION.sub(r"\1", name[vendor.end() :])
    name = _MINOR_VERSION.sub(lambda minor: "" if minor[1] == "0" else f".{minor[1]}", _REVISION.sub(r"\1\2", name))
    name, services = _SERVICE.subn(r"\1", name.replace("/versions/", "@"))
    name, checkpoints = _CHECKPOINT.subn("", name)
    if vendor or services or _SIZE_TAG.search(name):
        return Unwrapped(name, "served")
    if "ollama" in route:
        return Unwrapped(name, "untagged")
    if route.startswith(VOCABULARY.tuned_hosts):
        return Unwrapped(name, "served")
    return Unwrapped(name, "repository" if checkpoints or "/" in route else None)
