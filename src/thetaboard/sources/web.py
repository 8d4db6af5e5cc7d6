"""HTTP: redirects, time-outs, bounded retries and the size limit."""

import time
from collections.abc import Callable, Mapping
from contextlib import closing, suppress
from email.utils import mktime_tz, parsedate_tz

import httpx2
import stamina
from socksio import ProtocolError as SocksError

from thetaboard.sources.documents import MAX_BYTES, HttpError, cut_short, misdirected, too_large
from thetaboard.values.reasons import Refusal, reason

CONNECT_SECONDS, SILENCE_SECONDS, DOWNLOAD_SECONDS, RETRY_SECONDS = 5, 15, 180, 30
ATTEMPTS = 3
MAX_REDIRECTS = 8
PASSING_STATUSES = (408, 429, 500, 502, 503, 504)

Headers = Mapping[str, str]

# Its hooks would write each retry into a command's output.
stamina.instrumentation.set_on_retry_hooks([])


class WebClient:
    """Failures name the address as `shown`. The library's own messages can quote keys, so none is passed on."""

    def __init__(self, timeout: float | None = None) -> None:
        """`timeout` replaces the limits on silence, on a download and on retrying."""
        self._download_seconds, self._retry_seconds = timeout or DOWNLOAD_SECONDS, timeout or RETRY_SECONDS
        self._unreachable: dict[bytes, Exception] = {}
        try:
            self._client = httpx2.Client(
                headers={"User-Agent": "thetaboard"},
                timeout=httpx2.Timeout(timeout or SILENCE_SECONDS, connect=CONNECT_SECONDS),
                # A proxy named in the environment cannot reach this machine's own servers.
                mounts=dict.fromkeys(["all://localhost", "all://127.0.0.1", "all://[::1]"]),
            )
        except (ValueError, httpx2.InvalidURL):
            raise Refusal(reason("source-proxy", "A proxy variable names no http, https or socks5 address.")) from None

    def close(self) -> None:
        self._client.close()

    def get(self, url: str, shown: str, secret: Headers, conditions: Headers) -> tuple[bytes | None, Headers]:
        """The body and its headers. There is no body if `conditions` show that it is unchanged."""

        def follow(target: httpx2.URL) -> httpx2.Response:
            home = target.scheme, target.netloc
            for _ in range(MAX_REDIRECTS + 1):
                headers = {**conditions, **(secret if (target.scheme, target.netloc) == home else {})}
                response = self._client.send(self._client.build_request("GET", target, headers=headers), stream=True)
                if not response.has_redirect_location:
                    return response
                response.close()
                scheme, target = target.scheme, target.join(response.headers["Location"])
                if scheme == "https" and target.scheme != "https":
                    break
            raise misdirected(shown)

        body, response = self._exchange(url, shown, follow, (200, 304) if conditions else (200,))
        return None if response.status_code == 304 else body, response.headers

    def post(self, url: str, secret: Headers, body: bytes) -> bytes:
        """Sends JSON, and follows no redirect."""
        headers = {"Content-Type": "application/json", **secret}
        request = self._client.build_request("POST", url, headers=headers, content=body)
        return self._exchange(url, url, lambda _: self._client.send(request, stream=True), (200,))[0]

    def _exchange(
        self, url: str, shown: str, send: Callable[[httpx2.URL], httpx2.Response], expected: tuple[int, ...]
    ) -> tuple[bytes, httpx2.Response]:
        @stamina.retry(
            on=self._backoff, attempts=ATTEMPTS, timeout=self._retry_seconds, wait_initial=0.25, wait_jitter=0.1
        )
        def attempt() -> tuple[bytes, httpx2.Response]:
            with closing(send(target)) as response:
                if response.status_code not in expected:
                    raise httpx2.HTTPStatusError("", request=response.request, response=response)
                return self._body(response, shown), response

        try:
            # Without this, each page of a host that is down would wait for it in turn.
            if earlier := self._unreachable.get((target := httpx2.URL(url)).netloc):
                raise _refusal(earlier, shown)
            return attempt()
        except (httpx2.HTTPError, httpx2.InvalidURL, SocksError) as error:
            if isinstance(error, httpx2.ConnectError | httpx2.ConnectTimeout):
                self._unreachable[error.request.url.netloc] = error
            raise _refusal(error, shown) from None

    def _backoff(self, error: BaseException) -> bool | float:
        """Whether to try again, or after how many seconds."""
        if isinstance(error, httpx2.HTTPStatusError):
            pause = _retry_after(error.response)
            return error.response.status_code in PASSING_STATUSES and pause <= self._retry_seconds and (pause or True)
        lasting = isinstance(error, httpx2.ConnectTimeout | httpx2.UnsupportedProtocol)
        return isinstance(error, httpx2.HTTPError) and not lasting

    def _body(self, response: httpx2.Response, shown: str) -> bytes:
        if int(response.headers.get("Content-Length", 0)) > MAX_BYTES:
            raise too_large(shown)
        deadline = time.monotonic() + self._download_seconds
        body = bytearray()
        for chunk in response.iter_bytes():
            body += chunk
            if len(body) > MAX_BYTES:
                raise too_large(shown)
            if time.monotonic() > deadline:
                raise httpx2.ReadTimeout("")
        return bytes(body)


def _refusal(error: Exception, url: str) -> Refusal:
    match error:
        case httpx2.HTTPStatusError(response=httpx2.Response(status_code=429)):
            return HttpError(429, reason("source-rate-limited", "{url} is limiting requests (HTTP 429).", url=url))
        case httpx2.HTTPStatusError(response=httpx2.Response(status_code=status)):
            return HttpError(status, reason("source-http", "{url} answered HTTP {status}.", url=url, status=status))
        case httpx2.ReadTimeout() | httpx2.WriteTimeout() | httpx2.PoolTimeout():
            return Refusal(reason("source-timed-out", "{url} did not answer in time.", url=url))
        case httpx2.RemoteProtocolError() | httpx2.ReadError() | httpx2.DecodingError():
            return cut_short(url)
        case httpx2.InvalidURL() | httpx2.UnsupportedProtocol():
            return misdirected(url)
    return Refusal(reason("source-unreachable", "{url} cannot be reached.", url=url))


def _retry_after(response: httpx2.Response) -> float:
    value = response.headers.get("Retry-After", "")
    if value.isdecimal():
        return float(value)
    with suppress(OverflowError, ValueError):
        if moment := parsedate_tz(value):
            return max(mktime_tz(moment) - time.time(), 0.0)
    return 0
