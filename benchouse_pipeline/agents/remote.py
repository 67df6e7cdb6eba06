"""What the files of all agents that are reached over HTTP have in common."""

import ipaddress
import socket
from functools import cache
from typing import Annotated, ClassVar
from urllib.parse import urlsplit

import httpx2
from pydantic import AfterValidator, Field

from benchouse_pipeline.agents.interface import AgentSpec, Isolation, Label, fingerprint_of
from benchouse_pipeline.agents.secrets import Variable, key_from
from benchouse_pipeline.errors import BadInput

# Raise it when what a hosted agent is sent, or how its reply is read, changes.
ADAPTER_VERSION = 1

IpAddress = ipaddress.IPv4Address | ipaddress.IPv6Address


def _address(url: str) -> str:
    url = url.strip()
    parts = urlsplit(url)
    plain = url.isascii() and url.isprintable() and " " not in url
    if not plain or parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
        raise ValueError("write an address such as https://agent.example.com")
    if parts.query or parts.fragment:
        raise ValueError("leave out what follows '?' or '#'; keys come from the environment")
    try:
        httpx2.URL(url).host.encode("idna")
    except (httpx2.InvalidURL, UnicodeError):
        raise ValueError("its host is no valid name or address") from None
    return parts.geturl()


Address = Annotated[str, AfterValidator(_address)]


class RemoteSpec(AgentSpec):
    url: Address
    # We cannot see its code, so only this tells one version from the next.
    build: Label
    key_variable: Variable | None = None
    # For each request: how often to try again in an outage.
    retries: int = Field(default=6, ge=0, le=20)

    libraries: ClassVar[tuple[str, ...]] = ("httpx2",)
    takes_layer: ClassVar[bool] = False
    # Changing these is how one gets past an outage or a bad key, so the run goes on.
    not_fingerprinted: ClassVar[tuple[str, ...]] = ("key_variable", "retries")

    @property
    def isolation(self) -> Isolation:
        return "none" if is_this_machine(self.url) else "remote"

    def key(self) -> str | None:
        return key_from(self.key_variable, f"agent {self.name}") if self.key_variable else None

    def check(self) -> None:
        in_clear = self.key() and urlsplit(self.url).scheme == "http"
        if in_clear and any(address.is_global for address in _addresses(self.url)):
            raise BadInput(f"agent {self.name}: url: use https, or the key would cross the internet unencrypted")

    def fingerprint(self) -> str:
        return fingerprint_of(self.settings(*self.not_fingerprinted), ADAPTER_VERSION)

    def origin(self, path: str) -> str:
        """The address without the product's own `path`, or its beginning, which people often paste with it."""
        url, parts = self.url.rstrip("/"), path.split("/")
        endings = ("/".join(parts[:length]) for length in range(len(parts), 1, -1))
        return url.removesuffix(next((ending for ending in endings if urlsplit(url).path.endswith(ending)), ""))


def with_handbook(question: str, handbook: str) -> str:
    """The prompt for a product that takes one text. The handbook gives today's date."""
    return (
        "Answer the question below by the company's handbook. Take today's date from the handbook, not from a "
        "clock, and write queries in your own database's language, whichever it names.\n\n"
        f"<handbook>\n{handbook}\n</handbook>\n\nQuestion: {question}"
    )


def is_this_machine(url: str) -> bool:
    return any(map(_is_ours, _addresses(url)))


@cache
def _addresses(url: str) -> list[IpAddress]:
    try:
        found = socket.getaddrinfo(urlsplit(url).hostname, None, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        return []
    return [ipaddress.ip_address(entry[4][0]) for entry in found]


def _is_ours(address: IpAddress) -> bool:
    """Only a machine's own addresses can be bound. Nothing is sent."""
    address = getattr(address, "ipv4_mapped", None) or address
    try:
        with socket.socket(socket.AF_INET if address.version == 4 else socket.AF_INET6) as probe:
            probe.bind((str(address), 0))
    except OSError:
        return address.is_loopback
    return True
