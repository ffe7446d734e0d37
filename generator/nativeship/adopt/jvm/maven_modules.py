"""Read the modules that a Maven reactor publishes."""

from pathlib import PurePosixPath

from nativeship.adopt.bindings import Bindings
from nativeship.adopt.draft import Note
from nativeship.adopt.jvm.modules import BUILDS_NATIVE_CODE, BuildFiles, JavaModule, ModuleKind, scan_sources
from nativeship.adopt.licences import spdx
from nativeship.adopt.repository import Repository, is_own
from nativeship.core.xmlfile import place_of
from nativeship.facts.load import load
from nativeship.formats.maven.pom import Pom
from nativeship.packagetypes.jvm.reactor import coordinate_in, modules_of, packaging_in

_NO_LIBRARIES = ("war", "ear", "maven-plugin")
_SKIPS_DEPLOY = (
    "properties/maven.deploy.skip",
    "build/plugins/plugin[artifactId='maven-deploy-plugin']/configuration/skip",
)
# Plugins that publish in place of maven-deploy-plugin, and the setting that turns each off.
_OTHER_PUBLISHERS = {
    "central-publishing-maven-plugin": "skipPublishing",
    "nexus-staging-maven-plugin": "skipNexusStagingDeployMojo",
}


def maven_build(repository: Repository, file: str) -> BuildFiles:
    poms = modules_of(Pom(repository.root, file))
    own = [each for each in poms if is_own(each.file) and each.own("packaging") not in _NO_LIBRARIES]
    # If all modules skip publishing, a release turns it on from the command line.
    published = list(filter(_is_deployed, own)) or own
    modules = [
        JavaModule(
            *coordinate_in(pom),
            ModuleKind.POM_ONLY if packaging_in(pom) == "pom" else ModuleKind.LIBRARY,
            pom.file,
            *scan_sources(repository, PurePosixPath(*pom.folder)),
        )
        for pom in published
    ]
    main = next(
        (pom for pom, module in zip(published, modules, strict=True) if module.has_native_methods), poms[0]
    )

    def first(element: str) -> str:
        return next(iter(main.inherited(element)), "")

    plugins = load("importing")["compiling-plugins"]
    compiling = (e for pom in poms for e in pom.element.iterfind(".//plugin/artifactId") if e.text in plugins)
    message = "nativeship builds the native code: skip this plugin with the package's `arguments`"
    bindings = Bindings(
        notes=[Note(message, place_of(each)) for each in compiling][:1],
        name=main.own("artifactId"),
        description=first("description"),
        url=first("url"),
        license=spdx(first("licenses/license/name")),
        developers=list(filter(None, main.inherited("developers/developer/name"))),
        version_from=file,
    )
    runs = [
        each
        for pom in poms
        for each in pom.element.iterfind(".//plugin[artifactId='exec-maven-plugin']//execution")
    ]
    builds_native = any(BUILDS_NATIVE_CODE.search(" ".join(each.itertext())) for each in runs)
    # Packaging compiles no tests, so a step that runs one would fail.
    only_tests = {each.findtext("phase") for each in runs} == {"test"}
    return BuildFiles(
        modules, bindings, ["-Dexec.skip=true"] * (builds_native or only_tests), [each.file for each in poms]
    )


def _is_deployed(pom: Pom) -> bool:
    for name, skip in _OTHER_PUBLISHERS.items():
        plugin = f"plugin[artifactId='{name}']"
        if any(each.element.find(f".//{plugin}") is not None for each in pom.lineage):
            is_skipped = "true" in (
                *pom.inherited(f"properties/{skip}"),
                *pom.inherited(f"build/plugins/{plugin}//{skip}"),
            )
            # A module with no such plugin of its own that turns deploying off means it.
            opts_out = (
                pom.element.find(f".//{plugin}") is None and pom.element.findtext(_SKIPS_DEPLOY[0]) == "true"
            )
            return not (is_skipped or opts_out)
    return not any("true" in pom.inherited(path) for path in _SKIPS_DEPLOY)
