"""Readable, unique keys that are safe as file names and in addresses on any system."""

import re
from collections import defaultdict
from collections.abc import Container, Iterable
from hashlib import sha256

from thetaboard.identity.lookup import unaccented

LONGEST = 80
# Windows keeps the device names, and a folder of pages keeps `index`.
_RESERVED = re.compile(r"con|prn|aux|nul|com\d|lpt\d|index")


def slugs_for(names: Iterable[str], taken: Container[str] = ()) -> dict[str, str]:
    """A slug for each name, whatever their order. Names that would share one are told apart by a hash."""
    sharing = defaultdict(list)
    for name in sorted(set(names)):
        sharing[plain_slug(name)].append(name)
    slugs = {}
    for slug, rivals in sharing.items():
        for name in rivals:
            free = len(rivals) == 1 and slug not in taken and _can_stand_alone(slug, name)
            slugs[name] = slug if free else _hashed(slug, name, taken)
    return slugs


def plain_slug(name: str) -> str:
    """Lower-case ASCII letters and digits, with one hyphen for each run of anything else; `+` is a word."""
    return "-".join(re.findall(r"[a-z0-9]+", unaccented(name).replace("+", " plus ")))


def _can_stand_alone(slug: str, name: str) -> bool:
    lost_letters = any(c.isalnum() and not c.isascii() for c in unaccented(name))
    return 0 < len(slug) <= LONGEST and not lost_letters and not _RESERVED.fullmatch(slug)


def _hashed(slug: str, name: str, taken: Container[str]) -> str:
    """No plain slug has two hyphens in a row, so this can never be another name's."""
    digest = sha256(name.encode("utf-8", "surrogatepass")).hexdigest()[:10]
    hashed = f"{slug[:LONGEST].rstrip('-') or 'model'}--{digest}"
    return _hashed(slug, digest, taken) if hashed in taken else hashed
