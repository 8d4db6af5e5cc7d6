"""The files that machines read: the Atom feed and the sitemap."""

import re
from collections.abc import Iterable
from datetime import UTC
from urllib.parse import urljoin
from uuid import NAMESPACE_URL, uuid5
from xml.etree.ElementTree import Element, SubElement, tostring

from thetaboard.methods.registry import METHODS
from thetaboard.site.contents import Contents
from thetaboard.site.language import Language
from thetaboard.values.numbers import fixed
from thetaboard.values.publication import News

ENTRIES = 200
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def feed(contents: Contents, language: Language, base_url: str | None) -> bytes:
    publication, texts = contents.publication, language.catalogue["feed"]
    home = base_url + language.prefix if base_url else ""
    root = Element("feed", {"xmlns": "http://www.w3.org/2005/Atom", "xml:lang": language.tag})
    _add(root, id=_urn(home, language.tag), updated=publication.generated.astimezone(UTC).isoformat())
    _add(root, title=texts["demo_title" if publication.kind == "demo" else "title"])
    _add(SubElement(root, "author"), name="thetaboard")
    SubElement(root, "link", rel="self", href=urljoin(home, "feed.xml"))
    SubElement(root, "link", href=urljoin(home, "index.html"))
    told = (news for news in publication.news if news.method in contents.boards)
    for news in sorted(told, key=lambda news: news.at, reverse=True)[:ENTRIES]:
        at = news.at.astimezone(UTC).isoformat()
        entry = SubElement(root, "entry")
        _add(entry, id=_urn(home, language.tag, at, news.method, news.model), updated=at)
        _add(entry, title=_headline(news, language))
        page = contents.models[news.model].path if news.model in contents.models else "models.html"
        SubElement(entry, "link", href=urljoin(home, page))
    return _document(root)


def sitemap(addresses: Iterable[str]) -> bytes:
    """Its protocol allows only absolute addresses."""
    root = Element("urlset", xmlns="http://www.sitemaps.org/schemas/sitemap/0.9")
    for address in addresses:
        _add(SubElement(root, "url"), loc=address)
    return _document(root)


def _headline(news: News, language: Language) -> str:
    event = ("moved" if news.before else "entered") if news.rank else ("dropped" if news.before else "scored")
    return language.catalogue["feed"][event].format(
        name=news.name,
        method=language.catalogue["methods"][news.method],
        rank=news.rank,
        before=news.before,
        score=fixed(news.score, METHODS[news.method].display.decimals),
    )


def _urn(*parts: str) -> str:
    return uuid5(NAMESPACE_URL, " ".join(parts)).urn


def _add(parent: Element, **children: str) -> None:
    for tag, text in children.items():
        SubElement(parent, tag).text = _NOT_XML.sub("", text)


def _document(root: Element) -> bytes:
    return bytes(tostring(root, encoding="utf-8", xml_declaration=True))
