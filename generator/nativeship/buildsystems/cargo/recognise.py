"""What a crate's Cargo.toml says."""

from collections.abc import Sequence
from pathlib import Path, PurePosixPath
from typing import Any

from nativeship.core.tomlfile import read_toml
from nativeship.facts.backends import CPU, builtin_backends
from nativeship.model.build_system import DetectedProject


def recognise(root: Path, files: Sequence[str]) -> DetectedProject | None:
    """The crate nearest the root that yields a shared library."""
    manifests = {
        name: read_toml(root / name, name) for name in files if PurePosixPath(name).name == "Cargo.toml"
    }
    shared = (
        name for name, each in manifests.items() if "cdylib" in _crate_types(each) and "package" in each
    )
    if not (path := next(shared, None)):
        return None
    manifest, source = manifests[path], PurePosixPath(path).parent
    workspaces: list[dict[str, Any]] = [
        each["workspace"] for each in manifests.values() if "workspace" in each
    ]
    inherited = workspaces[0].get("package", {}) if workspaces else {}

    def field(name: str) -> str:
        value = manifest["package"].get(name, "")
        return str(inherited.get(name, "") if isinstance(value, dict) else value).strip()

    features = manifest.get("features", {})
    settings = {
        "system": "cargo",
        "source": source.parts and str(source),
        "libraries": manifest["lib"].get("name") or field("name").replace("-", "_"),
        # Many crates keep their C interface behind a feature.
        "features": [name for name in ("capi", "c-api", "ffi", "ffi-api", "jni") if name in features][:1],
    }
    return DetectedProject(
        name=field("name"),
        version_from=path,
        description=" ".join(field("description").split()),
        url=field("repository"),
        license=field("license").replace("/", " OR "),
        settings={key: value for key, value in settings.items() if value},
        backends={
            name: {"features": [name]} for name in builtin_backends() if name in features and name != CPU
        },
    )


def _crate_types(manifest: dict[str, Any]) -> list[str]:
    library = manifest.get("lib", {})
    return list(library.get("crate-type") or library.get("crate_type") or ())
