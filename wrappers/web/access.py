"""Who may call: the API key, and the defence against pages of other sites in the user's browser."""

from base64 import b64decode
from collections.abc import Iterable
from functools import lru_cache
from hmac import compare_digest
from ipaddress import ip_address

from starlette.types import Scope

from ...pipeline import MargentError
from .exchange import Headers, Refusal


class Access:
    def __init__(self, api_key: str | None, trusted_hosts: Iterable[str]) -> None:
        if api_key is not None and not (
            api_key.isascii() and api_key.isprintable() and api_key == api_key.strip() != ""
        ):
            raise MargentError("an API key is printable ASCII, not empty, and has no space at either end")
        self.key = api_key.encode() if api_key else None
        names = [trusted_hosts] if isinstance(trusted_hosts, str) else trusted_hosts
        self._trusted = {_host_name(name.encode()) for name in names} - {""}

    def check(self, scope: Scope, headers: Headers, is_public: bool) -> None:
        if self.key is None:
            self._check_host(scope, headers.get(b"host", b""))
        if is_public:
            return
        if b"origin" in headers or b"sec-fetch-site" in headers:
            self._check_site(headers)
        if self.key is not None and not any(compare_digest(key, self.key) for key in _offered_keys(headers)):
            raise Refusal(401, "the API key is missing or wrong; send it as 'Authorization: Bearer KEY'")

    def _check_host(self, scope: Scope, host: bytes) -> None:
        # A site can point its own name at loopback (DNS rebinding), and would then pass for our own page.
        server = scope.get("server")
        if server and is_loopback(server[0]) and _is_public_name(host) and _host_name(host) not in self._trusted:
            raise Refusal(403, f"this server is not known as '{_host_name(host)}'; see --trust-host or trusted_hosts")

    def _check_site(self, headers: Headers) -> None:
        origin = headers.get(b"origin", b"").partition(b"://")[2]
        if site := headers.get(b"sec-fetch-site"):
            is_own = site in (b"same-origin", b"none")
        else:
            is_own = origin == headers.get(b"host")
        if not is_own:
            raise Refusal(403, "pages of other sites may not call this server")


@lru_cache(64)
def is_loopback(address: str) -> bool:
    try:
        return ip_address(address.removeprefix("::ffff:")).is_loopback
    except ValueError:
        return False


def _host_name(host: bytes) -> str:
    name = host.decode("latin-1").lower()
    return name[1:].partition("]")[0] if name.startswith("[") else name.partition(":")[0].removesuffix(".")


@lru_cache(64)
def _is_public_name(host: bytes) -> bool:
    """Whether someone else's name server could stand behind it."""
    name = _host_name(host)
    try:
        ip_address(name)
    except ValueError:
        return name.rpartition(".")[2] != "localhost" and name != ""
    return False


def _offered_keys(headers: Headers) -> list[bytes]:
    """GATE Cloud's clients use HTTP Basic. The key is then the password, or the user name and password together."""
    scheme, _, credentials = headers.get(b"authorization", b"").partition(b" ")
    if scheme.lower() == b"bearer":
        return [credentials.strip()]
    if scheme.lower() == b"basic":
        try:
            pair = b64decode(credentials)
        except ValueError:
            return []
        return [pair, pair.partition(b":")[2]]
    return [headers.get(b"x-api-key", b"")]
