"""Gets a language model's opinion of each claim from an OpenAI-compatible endpoint, paying for each only once."""

import os
from collections.abc import Callable, Iterator, MutableMapping, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import closing, suppress
from hashlib import sha256
from threading import Event
from typing import Any

import msgspec

from thetaboard.reread import questions
from thetaboard.reread.options import CheckerOptions
from thetaboard.reread.rows import Claim
from thetaboard.sources.documents import HttpError, expected_shape, read_json
from thetaboard.sources.web import WebClient
from thetaboard.values.reasons import Reason, Refusal, reason

Faults = dict[str, str | None]
"""By a claim's key, the field that the model did not confirm."""

_CONFIRMED = b"confirmed"
_FEW_REFUSALS, _CREDIBLE_SHARE = 20, 0.05
_REQUEST_AT_FAULT = (400, 413, 422)
# A server that reports fewer prompt tokens than any of our prompts has does not count them.
_FEWEST_TOKENS = 256


def second_opinions(
    claims: Sequence[Claim], options: CheckerOptions, opinions: MutableMapping[str, bytes]
) -> list[Reason | None]:
    keys = [_key(claim, options) for claim in claims]
    if waiting := {key: claim for key, claim in zip(keys, claims, strict=True) if key not in opinions}:
        with closing(WebClient(options.timeout)) as client:
            _Checker(client, options, waiting).settle(opinions)
    rejections = [_rejection(opinions[key], options.model) for key in keys]
    # A weak model refuses many true rows, and a board without them would be wrong in a way that nobody sees.
    if (refused := sum(why is not None for why in rejections)) > max(_FEW_REFUSALS, _CREDIBLE_SHARE * len(keys)):
        raise Refusal(
            reason(
                "checker-unreliable",
                "The checker {checker} refuses {refused} of {rows} rows that read correctly without it. "
                "Name a more capable model under [checker].",
                checker=options.model,
                refused=refused,
                rows=len(keys),
            )
        )
    return rejections


def _key(claim: Claim, options: CheckerOptions) -> str:
    """What was claimed and who was asked. The rest of the row, such as its rank, changes daily and is left out."""
    run = claim.run
    claimed = (run.source, run.benchmark, claim.definition.layout, run.name, run.score, claim.model.slug, claim.vouched)
    return sha256(msgspec.json.encode((options.base_url, options.model, claimed), order="sorted")).hexdigest()


def _rejection(opinion: bytes, model: str) -> Reason | None:
    if opinion == _CONFIRMED:
        return None
    field = opinion.decode()
    return reason("checker-disagrees", "{checker} did not confirm the row ({field}).", checker=model, field=field)


class _Checker:
    def __init__(self, client: WebClient, options: CheckerOptions, claims: dict[str, Claim]) -> None:
        self._client, self._options, self._claims = client, options, claims
        self._secret = _authorization(options.key_env)
        self._questions = {key: questions.question(claim) for key, claim in claims.items()}

    def settle(self, opinions: MutableMapping[str, bytes]) -> None:
        """A batch can only confirm. A row is rejected only when asked alone, where no other row can have swayed it."""
        self._prove_working()
        for faults in self._in_parallel(self._ask, self._batches()):
            opinions.update({key: _CONFIRMED for key, fault in faults.items() if fault is None})
        for faults in self._in_parallel(self._ask_alone, [[key] for key in self._claims if key not in opinions]):
            opinions.update({key: fault.encode() if fault else _CONFIRMED for key, fault in faults.items()})

    def _batches(self) -> list[list[str]]:
        """A prompt takes at most half of the context, which leaves the rest for thinking and answers."""
        sizes = {key: questions.size(asked) for key, asked in self._questions.items()}
        preamble = questions.tokens(msgspec.json.encode(questions.messages([])).decode())
        longest = preamble + max(sizes.values())
        held = self._tokens_held(max(longest, min(preamble + sum(sizes.values()), self._options.context // 2)))
        if held < longest:
            raise Refusal(
                reason(
                    "checker-context",
                    "The checker {checker} reads only {held} tokens of a prompt. Give its server a longer context.",
                    checker=self._options.model,
                    held=held,
                )
            )
        batches: list[list[str]] = [[]]
        for key in (key for key, asked in self._questions.items() if questions.may_share_a_call(asked)):
            batch = [*batches[-1], key]
            fits = len(batch) <= self._options.batch_size and preamble + sum(map(sizes.__getitem__, batch)) <= held
            batches[-1:] = [batch] if fits else [batches[-1], [key]]
        return [batch for batch in batches if len(batch) > 1]

    def _tokens_held(self, wanted: int) -> int:
        """Ollama cuts a long prompt without a word, so one of `wanted` tokens is sent, to see how many it counts."""
        system, *rest = questions.messages([questions.question(questions.control())])
        _, counted = self._complete([system | {"content": system["content"] + " a" * wanted}, *rest])
        return min(wanted, counted) if counted >= _FEWEST_TOKENS else wanted

    def _ask(self, keys: list[str]) -> Faults:
        reply, _ = self._complete(questions.messages([self._questions[key] for key in keys]))
        answers = questions.parse_answers(reply, len(keys))
        # A prompt is cut from the front, so a model that missed the first row may have missed its instructions.
        return {
            key: questions.disagreement(self._claims[key], answers[0] and answer)
            for key, answer in zip(keys, answers, strict=True)
        }

    def _ask_alone(self, keys: list[str]) -> Faults:
        faults = self._ask(keys)
        if questions.GARBLED in faults.values():
            # Either the row or the service is at fault, and only a row may be blamed for good.
            self._prove_working()
            faults = self._ask(keys)
        return faults

    def _prove_working(self) -> None:
        control = questions.control()
        for _ in range(2):
            reply, _ = self._complete(questions.messages([questions.question(control)]), must_accept=True)
            if questions.disagreement(control, questions.parse_answers(reply, 1)[0]) is None:
                return
        raise Refusal(
            reason(
                "checker-garbled",
                "The checker {checker} cannot read a plain test row. Name a more capable model under [checker].",
                checker=self._options.model,
            )
        )

    def _complete(self, messages: list[dict[str, str]], *, must_accept: bool = False) -> tuple[str, int]:
        """The model's text and the prompt tokens counted. There is no text if the server objects to the content.

        Nothing optional is sent, since reasoning models refuse even a temperature.
        """
        model, url = self._options.model, f"{self._options.base_url.rstrip('/')}/chat/completions"
        try:
            reply = self._client.post(url, self._secret, msgspec.json.encode({"model": model, "messages": messages}))
        except Refusal as failure:
            status = failure.status if isinstance(failure, HttpError) else None
            if status in _REQUEST_AT_FAULT and not must_accept:
                return "", 0
            why = reason(
                "checker-unavailable",
                "The checker {checker} is unavailable ({detail}). Check [checker] in thetaboard.toml, and its key.",
                checker=model,
                detail=f"HTTP {status}" if status else failure.reason.code.removeprefix("source-"),
            )
            raise Refusal(why) from None
        with suppress(Refusal), expected_shape(url):
            completion = read_json(url, reply)
            return _text(completion["choices"][0]), int((completion.get("usage") or {}).get("prompt_tokens") or 0)
        return "", 0

    def _in_parallel(self, ask: Callable[[list[str]], Faults], batches: list[list[str]]) -> Iterator[Faults]:
        """After a refusal no new call starts, but those under way are paid for, so their answers still come out."""
        stop = Event()

        def ask_unless_stopped(batch: list[str]) -> Faults:
            try:
                return {} if stop.is_set() else ask(batch)
            except Refusal:
                stop.set()
                raise

        with ThreadPoolExecutor(self._options.parallel) as pool:
            calls = [pool.submit(ask_unless_stopped, batch) for batch in batches]
            try:
                yield from (call.result() for call in as_completed(calls) if not call.exception())
            finally:
                stop.set()
        for call in calls:
            call.result()


def _text(choice: Any) -> str:
    """Some reasoning models answer in a list of thinking and text chunks. A reply that ran out of room is void."""
    content = "" if choice.get("finish_reason") == "length" else choice["message"]["content"] or ""
    return content if isinstance(content, str) else "".join(c["text"] for c in content if c.get("type") == "text")


def _authorization(variable: str | None) -> dict[str, str]:
    if variable is None:
        return {}
    key = os.environ.get(variable, "").strip()
    if not (key and key.isascii() and key.isprintable()):
        raise Refusal(reason("checker-no-key", "Set {variable} to the checker's key.", variable=variable))
    return {"Authorization": f"Bearer {key}"}
