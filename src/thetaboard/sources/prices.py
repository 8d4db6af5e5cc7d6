"""Prices in US dollars per million tokens: developers' own through LiteLLM, and OpenRouter's."""

import re
from collections.abc import Iterator, Mapping, Sequence
from datetime import date

from thetaboard.sources.documents import Document, Row, as_row, changed_format, read_json
from thetaboard.sources.fetch import Fetcher, is_address, same_site
from thetaboard.sources.reader import DeclaredReader, Documents
from thetaboard.sources.runs import number, read_rows, row_notices
from thetaboard.values.reasons import Reason, reason
from thetaboard.values.sources import Price, Snapshot

CHEAPEST, DEAREST = 0.001, 1000
MAX_PAGES = 50
TABLE = "model_prices_and_context_window.json"


class LiteLlm(DeclaredReader):
    def read(self, documents: Documents, today: date) -> Snapshot:
        def price(entry: Row) -> Price | None:
            rates = entry if "input_cost_per_token" in entry else (entry.get("tiered_pricing") or [{}])[0]
            name, link = entry["name"], str(entry.get("source"))
            if "input_cost_per_token" not in rates or _links_to_successor(name, link):
                return None
            return Price(
                source=self.source.id,
                name=name,
                seller=entry["litellm_provider"],
                input=_per_million(rates["input_cost_per_token"]),
                output=_per_million(rates.get("output_cost_per_token")),
                url=link if is_address(link) else documents[TABLE].url,
                seen=today,
            )

        # A model may be listed bare and under its seller's prefix. The prefixed entry comes later, and wins.
        table = sorted(read_json(TABLE, documents[TABLE].data).items(), key=lambda item: "/" in item[0])
        entries = [entry | {"name": name} for key, entry in table if (name := self._own_model(key, entry))]
        prices, faults = read_rows(self.source.name, entries, price)
        return _plausible(self.source.name, list({price.name: price for price in prices}.values()), faults)

    def _own_model(self, key: str, entry: object) -> str | None:
        """The API id, if the entry is a language model sold by its own developer. Many also resell others'."""
        if not isinstance(entry, dict) or entry.get("mode") not in ("chat", "responses") or "alias_of" in entry:
            return None
        own = self.lookups["own_models"].get(str(entry.get("litellm_provider")))
        name = key.split("/", 1)[-1]
        return name if own and "/" not in name and re.match(own, name, re.IGNORECASE) else None


def _links_to_successor(name: str, link: str) -> bool:
    """A developer can point `wren-3` at Wren 3.5. The entry then has that model's price, and links to its page."""
    return bool(re.search(rf"/{re.escape(name)}[-.][1-9](?![\da-z])", link, re.IGNORECASE))


class OpenRouterPrices(DeclaredReader):
    def download(self, fetcher: Fetcher) -> Iterator[Document]:
        first = url = self.addresses["models"]
        for page in range(1, MAX_PAGES + 1):
            document = Document.of(f"models-{page}.json", fetcher.get(url), first)
            yield document
            if not (link := (read_json(document.name, document.data).get("links") or {}).get("next")):
                return
            url = same_site(url, link)
        raise changed_format(first, f"links.next > {MAX_PAGES}")

    def read(self, documents: Documents, today: date) -> Snapshot:
        def price(model: Row) -> Price | None:
            # A router, a moving alias, or a variant such as `:free` or `:batch`, is not one model.
            if model["id"].startswith(("~", "openrouter/")) or ":" in model["id"] or model.get("alias_target"):
                return None
            return Price(
                source=self.source.id,
                name=str(model.get("canonical_slug") or model["id"]),
                seller="OpenRouter",
                input=_per_million(model["pricing"]["prompt"]),
                output=_per_million(model["pricing"]["completion"]),
                url=self.addresses["page"].format(id=model["id"]),
                seen=today,
            )

        models = [as_row(item) for page in documents.values() for item in read_json(page.name, page.data)["data"]]
        return _plausible(self.source.name, *read_rows(self.source.name, models, price))


def _per_million(per_token: object) -> float:
    return round((number(per_token) or 0) * 1e6, 9)


def _plausible(source: str, prices: Sequence[Price], faults: Mapping[int, Reason]) -> Snapshot:
    """A price of zero, below zero or out of all proportion is unknown, and reported."""
    kept, doubted = [], []
    for price in sorted(prices, key=lambda price: price.name):
        if all(CHEAPEST <= amount <= DEAREST for amount in (price.input, price.output)):
            kept.append(price)
        else:
            doubted.append(price.name)
    notice = reason(
        "source-implausible-prices",
        "Prices that cannot be right are treated as unknown ({count}): {names}",
        count=len(doubted),
        names=", ".join(doubted[:20]) + (", …" if doubted[20:] else ""),
    )
    return Snapshot(prices=tuple(kept), notices=((notice,) if doubted else ()) + row_notices(source, faults))
