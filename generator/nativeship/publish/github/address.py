"""Find a registry's GitHub repository and API."""

import re

from nativeship.core.findings import Failure
from nativeship.facts.registries import Registry
from nativeship.model.plan import Plan
from nativeship.publish import access

_WEB, _API = "https://github.com", "https://api.github.com"
_REPOSITORY = r"([\w.-]+/[\w.-]+?)(?:\.git)?(?:/releases)?"


def github_repository(registry: Registry, plan: Plan) -> str:
    """`owner/name`: the one that the workflow runs in, or else the project's."""
    named = access.environment("GITHUB_REPOSITORY") or plan.spec.project.url.rstrip("/")
    if found := re.fullmatch(f"(?:{re.escape(_WEB)}/)?{_REPOSITORY}", named):
        return found[1]
    advice = "set GITHUB_REPOSITORY to `owner/name`, or make `project.url` the repository's address"
    raise Failure.of("registry-address", f"{registry.name}: the repository is not known", help=advice)


def repository_api(registry: Registry, plan: Plan) -> str:
    """`url` may be an API's root, a repository in an API, or a repository's page."""
    current_api = access.environment("GITHUB_API_URL").rstrip("/") or _API
    url = access.address(registry, registry.url or current_api).rstrip("/")
    if found := re.fullmatch(f"(.*)/repos/{_REPOSITORY}", url):
        api, repository = found.groups()
    elif found := re.fullmatch(f"(\\w+://[^/]+)/(?!api/){_REPOSITORY}", url):
        site, repository = found.groups()
        api = (
            current_api if access.origin(current_api) == site else _API if site == _WEB else f"{site}/api/v3"
        )
    else:
        api, repository = _API if url == _WEB else url, github_repository(registry, plan)
    return f"{api}/repos/{repository}"
