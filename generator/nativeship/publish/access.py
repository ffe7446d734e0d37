"""A registry's address and credentials, from the spec and the environment."""

import ipaddress
import os
from base64 import b64encode
from typing import NamedTuple

from urllib3.exceptions import LocationParseError
from urllib3.util import Url, parse_url

from nativeship.core.findings import Failure, Place, listing
from nativeship.core.yamlfile import places_of
from nativeship.facts.registries import VARIABLE, Registry

GITHUB_TOKEN = "GITHUB_TOKEN"


class Credentials(NamedTuple):
    """The contents of an `Authorization` header. A bare token has an empty `username`."""

    scheme: str
    username: str
    password: str

    @property
    def token(self) -> str:
        if not self.username:
            return self.password
        return b64encode(os.fsencode(f"{self.username}:{self.password}")).decode()

    def redact(self, text: str) -> str:
        return text.replace(self.token, "***").replace(self.password, "***")

    def __repr__(self) -> str:
        return f"Credentials({self.scheme})"


def environment(name: str) -> str:
    """A variable's value, stripped: a pasted secret often ends in a newline. Empty if it is not set."""
    return os.environ.get(name, "").strip()


def _secrets(registry: Registry, *names: str) -> list[str]:
    if missing := [name for name in names if not environment(name)]:
        message = f"{registry.name}: {listing(missing)} {'is' if len(missing) == 1 else 'are'} not set"
        advice = "set the variable; in CI, add a secret of that name to the job's environment"
        raise Failure.of("credentials", message, help=advice)
    return [environment(name) for name in names]


def login(registry: Registry, scheme: str = "Basic") -> Credentials:
    if registry.uses_github_token:
        return Credentials(scheme, environment("GITHUB_ACTOR") or "token", *_secrets(registry, GITHUB_TOKEN))
    return Credentials(scheme, *_secrets(registry, *registry.credentials))


def bearer_token(registry: Registry) -> Credentials:
    name = GITHUB_TOKEN if registry.uses_github_token else registry.credentials[1]
    [token] = _secrets(registry, name)
    if not (token.isascii() and token.isprintable()):
        message = f"{registry.name}: {name} holds characters that no token has"
        raise Failure.of("credentials", message, help="set it to the token alone")
    return Credentials("Bearer", "", token)


def address(registry: Registry, template: str) -> str:
    """The address with its variables filled in, after checking that credentials may be sent there."""
    places = places_of(template)
    if missing := [name for name in VARIABLE.findall(template) if not environment(name)]:
        message = f"{registry.name}: its address reads {listing(missing)}, which is not set"
        advice = "set the variable; in CI, add a repository variable of that name"
        raise Failure.of("registry-address", message, *places, help=advice)
    url = VARIABLE.sub(lambda used: environment(used[1]), template)
    require_safe(registry.name, url, *places)
    return url


def require_safe(name: str, url: str, *places: Place) -> None:
    parts = _parsed(url)
    if parts.auth:
        # No place is given, because the excerpt of the spec would show the password.
        message, places = "its address holds a user name or password", ()
        advice = "take them out, and set them in the environment"
    elif parts.scheme not in ("http", "https") or not parts.host:
        message, advice = "its address is not a web address", "write it like `https://repo.example.com/path`"
    elif parts.scheme == "http" and not _is_loopback(parts.host):
        message, advice = f"credentials would reach {parts.host} unencrypted", "use its `https://` address"
    else:
        return
    raise Failure.of("registry-address", f"{name}: {message}", *places, help=advice)


def origin(url: str) -> str:
    parts = _parsed(url)
    return f"{parts.scheme}://{parts.netloc}"


def _parsed(url: str) -> Url:
    # urllib3 makes the connection, so its parser decides which host we check.
    try:
        return parse_url(url)
    except LocationParseError:
        return Url()


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host == "localhost"
