"""The default runner and container images."""

from nativeship.facts.load import load, numbers


def cross_runner() -> str:
    return str(load("hosts")["cross-runner"])


def wheel_glibc() -> str:
    return str(load("hosts")["wheel-glibc"])


def musl_image(arch: str) -> str | None:
    image: str | None = load("hosts")["images"].get(arch, {}).get("musl")
    return image


def manylinux_image(arch: str, glibc: str) -> str | None:
    """The newest image whose glibc is no newer than `glibc`."""
    images: dict[str, str] = load("hosts")["images"].get(arch, {})
    old_enough = [version for version in images if version != "musl" and numbers(version) <= numbers(glibc)]
    return images[max(old_enough, key=numbers)] if old_enough else None
