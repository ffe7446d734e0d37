"""What a repository's Java code calls for."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import PurePosixPath

from nativeship.adopt.bindings import ANDROID_TARGET, DESKTOP_TARGETS, Bindings
from nativeship.adopt.draft import Commented, Entry, Note
from nativeship.adopt.java_builds import builds_in, read_build, unmanaged_builds
from nativeship.adopt.jvm.modules import PER_PLATFORM, BuildFiles, JavaModule, ModuleKind
from nativeship.adopt.repository import Repository
from nativeship.core.findings import Place
from nativeship.formats.names import platform_in


def find_bindings(repository: Repository) -> Bindings | None:
    """A package for each module that the builds with native methods or Android libraries publish."""
    found = list(builds_in(repository)) or list(unmanaged_builds(repository))
    builds = [each for each in found if each.modules]
    with_natives = [each for each in builds if any(module.has_native_methods for module in each.modules)]
    wanted = with_natives or builds[:1]
    if not wanted:
        return None
    main = wanted[0]
    for_android = [
        each
        for each in builds
        if each is not main and all(one.kind is ModuleKind.ANDROID_LIBRARY for one in each.modules)
    ]
    holder = _holder(main)
    packages = {
        name: entry for each in (main, *for_android) for name, entry in _packages(each, holder).items()
    }
    kinds = {module.kind for each in (main, *for_android) for module in each.modules}
    platforms = _platforms(main).values()
    levels = (entry["min-sdk"] for entry in packages.values() if "min-sdk" in entry)
    android = {**ANDROID_TARGET, "api": min(levels, key=int, default=ANDROID_TARGET["api"])}
    targets = [*(platforms or DESKTOP_TARGETS)] * (ModuleKind.LIBRARY in kinds) + [android] * (
        ModuleKind.ANDROID_LIBRARY in kinds
    )
    notes = [*main.bindings.notes, *_sbt_notes(repository)]
    name = holder.artifact.replace(PER_PLATFORM, "") if holder else main.bindings.name
    return replace(
        main.bindings,
        is_native=bool(with_natives),
        name=name,
        targets=targets,
        packages=packages,
        registries=["central"],
        notes=notes,
    )


def packages_of(repository: Repository, build_file: str) -> dict[str, Entry]:
    """The packages that one Maven or Gradle build publishes, the one with the native libraries first."""
    build = read_build(repository, build_file)
    holders = (_holder(each) for each in (build, *builds_in(repository)))
    return _packages(build, next(filter(None, holders), None))


def _holder(build: BuildFiles) -> JavaModule | None:
    """The module that declares native methods, or else the first with code."""
    with_code = [
        module for module in build.modules if module.kind is not ModuleKind.POM_ONLY and module.source
    ]
    return min(with_code, key=lambda module: not module.has_native_methods, default=None)


def _platforms(build: BuildFiles) -> dict[str, Entry]:
    """The target of each module that is named for a platform, by artifact, if there are several of them."""
    named = {
        module.artifact: platform_in(module.artifact)
        for module in build.modules
        if module.kind is ModuleKind.LIBRARY
    }
    targets = {
        artifact: {"os": each.os, "arch": each.arch, **({"libc": each.libc} if each.libc else {})}
        for artifact, each in named.items()
        if each.os and each.arch
    }
    return targets if len(targets) > 1 else {}


def _packages(build: BuildFiles, holder: JavaModule | None) -> dict[str, Entry]:
    platforms = _platforms(build)
    has_native_modules = platforms or any(PER_PLATFORM in each.artifact for each in build.modules)
    needs_loader = not any(module.loader_file for module in (*build.modules, *filter(None, [holder])))
    packages = {}
    ordered = sorted(build.modules, key=lambda each: (each.artifact not in platforms, each != holder))
    # A root project may have the name of one of its modules.
    first = {(each.group, each.artifact, each.kind): each for each in reversed(ordered)}
    for module in (each for each in ordered if each in first.values()):
        source = module.source or (holder.source if holder else "")
        entry: Entry = {"type": "maven", "coordinates": f"{module.group}:{module.artifact}", "from": source}
        if module.kind is ModuleKind.POM_ONLY:
            entry["packaging"] = "pom"
        elif module.kind is ModuleKind.ANDROID_LIBRARY:
            entry |= {"type": "aar", "min-sdk": module.min_sdk}
        elif module.artifact in platforms:
            entry |= {"type": "jar", "variants": platforms[module.artifact], "classifier": ""}
        elif PER_PLATFORM in module.artifact:
            entry |= {"type": "jar", "classifier": ""}
        elif module == holder and not has_native_modules:
            entry |= {"type": "jar", "main": {"backend": "cpu", "march": "baseline"}}
        if module == holder:
            entry["loader"] = needs_loader
            comment = "The Java build must not compile or test the native code."
            entry["arguments"] = build.skip_native and Commented(build.skip_native, comment)
        name = module.artifact.replace(PER_PLATFORM, "").strip("-").replace(".", "-").lower() or "natives"
        name += "-natives" * (PER_PLATFORM in module.artifact and any(e.artifact == name for e in ordered))
        name = "java" if module == holder and not has_native_modules else name
        packages[name] = {key: value for key, value in entry.items() if value or key == "classifier"}
    return packages


def _sbt_notes(repository: Repository) -> Iterator[Note]:
    for file in repository.files_named("build.sbt")[:1]:
        example = PurePosixPath(file).with_name("target") / "NAME-{version}.jar"
        yield Note(
            f"to ship the jar that sbt builds, add a `jar` package with `from: {example}`", Place(file)
        )
