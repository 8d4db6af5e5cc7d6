"""Why a name was matched or not, in words for the user."""

from collections.abc import Sequence

from thetaboard.identity.entries import Entry, models_of
from thetaboard.identity.names import Identity, Obstacle
from thetaboard.values.names import MAX_NAME
from thetaboard.values.reasons import Reason, reason
from thetaboard.values.tables import Model

OBSTACLES: dict[Obstacle, Reason] = {
    "pair": reason("name-pair", "Two models worked together in this run, so it belongs to neither."),
    "fallback": reason("name-fallback", "A fallback model may have answered some items of this run."),
    "agent": reason("name-agent", "A vendor's own agent made this run, not the model alone."),
    "moving": reason("name-moving", "This name has stood for different releases over time, and no date says which."),
    "quantised": reason("name-quantised", "This is a quantised copy, which can score differently from the model."),
    "untagged": reason("name-untagged", "With no size this is Ollama's default, often a smaller model."),
    "base": reason("name-base", "This is the base checkpoint's name, and the catalogue's model is the tuned one."),
}
TOO_LONG = reason("name-too-long", "A name has at most {limit} characters.", limit=MAX_NAME)


def agreed(wanted: Identity, model: Model) -> Reason:
    if wanted.stamps:
        return reason(
            "name-agrees-dated", "Family, version, product words and date agree with {model}.", model=model.name
        )
    return reason("name-agrees", "Family, version and product words agree with {model} alone.", model=model.name)


def listed(model: Model) -> Reason:
    return reason("name-listed", "The catalogue lists this version under {model}.", model=model.name)


def misfiled(model: Model, word: str) -> Reason:
    return reason(
        "name-other-product",
        "The catalogue files this under {model}, but “{word}” makes it another product.",
        model=model.name,
        word=word,
    )


def ambiguous(entries: Sequence[Entry]) -> Reason:
    return reason("name-ambiguous", "The name does not say which it is of: {models}.", models=_names(entries))


def unmatched(line: Sequence[Entry]) -> Reason:
    """`line` holds the entries that share the name's words and version."""
    if not line:
        return reason("name-unknown", "No model in the catalogue has this family, version and product words.")
    return reason(
        "name-other-release", "Its date, size, tuning or preview stage is not that of {models}.", models=_names(line)
    )


def aliased(note: str) -> Reason:
    return reason("name-alias", "From the alias file: {note}", note=note)


def confirmed(name: str, model: Model) -> Reason:
    return reason("name-confirmed", "The operator confirmed {name} as {model}.", name=name, model=model.name)


def is_vouched(why: Reason) -> bool:
    """An alias or the operator made the match, not the rules."""
    return why.code in ("name-alias", "name-confirmed")


def rejected(name: str) -> Reason:
    return reason("name-rejected", "The operator rejected {name}.", name=name)


def no_longer_listed(model: str) -> Reason:
    return reason(
        "name-model-gone", "This name was assigned to {model}, which the catalogue does not list.", model=model
    )


def _names(entries: Sequence[Entry]) -> str:
    return "; ".join(sorted(model.name for model in models_of(entries)))
