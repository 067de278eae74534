"""Send requests, retry them safely, and raise the server's errors as our own."""

import ipaddress
import logging
import os
import random
import secrets
import ssl
import time
import urllib.request
from collections.abc import Mapping
from typing import Any, TypeVar

import httpx
from pydantic import BaseModel
from pydantic_core import PydanticSerializationError, to_json

from fewruns import discovery
from fewruns.errors import FewrunsError, InvalidInput, Unauthorized, Unavailable
from fewruns.schemas.problems import MEDIA_TYPE, Problem

Answer = TypeVar("Answer", bound=BaseModel)
log = logging.getLogger("fewruns.client")

FIRST_CONTACT_SECONDS = 3.0
OUTAGE_SECONDS = 600.0
_LONG = httpx.Timeout(1500, connect=10)  # A fit may hang, and be tried again, before the server answers.


class Connection:
    """Safe to share between threads."""

    def __init__(self, url: str | None, token: str | None, patience: float | None, ca_file: str | None) -> None:
        self.url, self.token = _locate(url, token)
        self.patience = patience
        self._answered = False
        address = _address(self.url)
        ca_file = ca_file or os.environ.get("FEWRUNS_CA_FILE") or None
        try:
            # Loading certificates is slow, and with no redirects a plain URL never needs them.
            verify = ssl.create_default_context(cafile=ca_file) if address.scheme == "https" else False
        except OSError as error:
            raise InvalidInput(f"cannot read the certificates in {ca_file}: {error}") from None
        # The transport alone: an httpx.Client's cookies and redirects would add a quarter to each request.
        self._http = httpx.HTTPTransport(verify=verify, proxy=_proxy(address))

    def fetch(self, kind: type[Answer], method: str, path: str, **options: Any) -> Answer:
        """`send`, with the answer read as `kind`."""
        return kind.model_validate_json(self.send(method, path, **options).content)

    def send(
        self,
        method: str,
        path: str,
        *,
        json: object = None,
        content: bytes | None = None,
        content_type: str = "application/json",
        params: Mapping[str, Any] | None = None,
        timeout: float | None = None,
        patience: float | None = None,
        stream: bool = False,
    ) -> httpx.Response:
        """Send one request until it is answered. Every attempt has the same idempotency key."""
        headers = {"Authorization": f"Bearer {self.token}"}
        if method != "GET":
            headers |= {"Idempotency-Key": secrets.token_hex(12), "Content-Type": content_type}
        request = httpx.Request(
            method,
            self.url + path,
            params={name: value for name, value in (params or {}).items() if value is not None} or None,
            headers=headers,
            content=content if json is None else encode(json),
            extensions={"timeout": (httpx.Timeout(timeout, connect=10) if timeout else _LONG).as_dict()},
        )
        if patience is None:
            patience = self.patience
        if patience is None:
            patience = OUTAGE_SECONDS if self._answered else FIRST_CONTACT_SECONDS
        pause, first_failure = 0.05, None
        while True:
            try:
                return self._attempt(request, stream)
            except Unavailable as error:
                first_failure = first_failure or time.monotonic()
                left = first_failure + patience - time.monotonic()
                if left <= 0:
                    raise
                if 3 < pause < 5:
                    log.warning("%s; trying again for %.0f s", error, left)
                time.sleep(min(left, (error.retry_after or pause) * random.uniform(0.5, 1)))
                pause = min(2 * pause, 5)

    def close(self) -> None:
        self._http.close()

    def _attempt(self, request: httpx.Request, stream: bool) -> httpx.Response:
        try:
            response = self._http.handle_request(request)
            if not (stream and response.is_success):
                response.read()
        except httpx.TransportError as error:
            if "CERTIFICATE_VERIFY_FAILED" in str(error):
                raise FewrunsError(f"{self.url} is not trusted ({error}); set FEWRUNS_CA_FILE") from None
            raise Unavailable(f"cannot reach {self.url}: {error or type(error).__name__}") from None
        if response.is_success:
            self._answered = True
            return response
        if response.headers.get("content-type") == MEDIA_TYPE:
            raise Problem.model_validate_json(response.content).to_error()
        kind = Unavailable if response.status_code in (429, 502, 503, 504) else FewrunsError
        raise kind(f"{self.url} answered {response.status_code} {response.reason_phrase}, not as fewruns does")


def encode(document: object) -> bytes:
    """JSON, with NumPy's numbers and arrays read as plain ones."""
    try:
        return to_json(document, fallback=lambda value: value.tolist() if hasattr(value, "tolist") else float(value))
    except PydanticSerializationError as error:
        raise InvalidInput(f"this cannot be sent as JSON: {error}") from None


def _locate(url: str | None, token: str | None) -> tuple[str, str]:
    url = (url or os.environ.get("FEWRUNS_URL", "")).strip().rstrip("/")
    token = (token or os.environ.get("FEWRUNS_TOKEN", "")).strip()
    if not (url and token) and (local := discovery.find_server()):
        url = url or local.url
        if url.replace("//localhost:", "//127.0.0.1:") == local.url:
            token = token or local.token
    if not url:
        raise Unavailable("no server found: start one with `fewruns serve`, or set FEWRUNS_URL and FEWRUNS_TOKEN")
    if not token:
        raise Unauthorized(f"no token for {url}: set FEWRUNS_TOKEN")
    if not (token.isascii() and token.isprintable()):
        raise Unauthorized("the token has characters that no token has; copy it again")
    return url, token


def _address(url: str) -> httpx.URL:
    try:
        if (address := httpx.URL(url)).scheme in ("http", "https") and address.host:
            return address
    except httpx.InvalidURL:
        pass
    raise InvalidInput(f"{url!r} is not an address such as http://127.0.0.1:8000")


def _proxy(address: httpx.URL) -> str | None:
    # A cluster's http_proxy cannot reach this machine's loopback, and should not see its token.
    if _is_loopback(address.host) or urllib.request.proxy_bypass(address.host):
        return None
    proxy = urllib.request.getproxies().get(address.scheme)
    return proxy if not proxy or "://" in proxy else f"http://{proxy}"


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
