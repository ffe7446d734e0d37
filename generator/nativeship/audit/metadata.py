"""What an archive says about itself, in its manifests and classes."""

import json
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field

from nativeship.audit.native_methods import jni_methods
from nativeship.audit.wheel_contents import WheelContents
from nativeship.formats.binaries.classfile import NativeMethod, java_version, string_literals
from nativeship.formats.binaries.view import Damaged

# A class that chooses or loads a library holds one of these. Reading every class's literals would be slow.
_LOADER_WORDS = b"os.arch x86 X86 amd64 AMD64 aarch .dll .dylib .so\1 .so\10".split()


@dataclass
class Metadata:
    """The facts that the rules take from an archive besides its binaries. `path` is empty for loose files."""

    path: str = ""
    members: set[str] = field(default_factory=set)
    """The paths of all its files."""
    links: dict[str, str] = field(default_factory=dict)
    """The name that each link in a tar file leads to, by its own name."""
    dependencies: list[str] = field(default_factory=list)
    """The names of the packages that are installed with it."""
    native_methods: list[NativeMethod] = field(default_factory=list)
    optional_methods: set[NativeMethod] = field(default_factory=set)
    """The native methods of classes that may catch `UnsatisfiedLinkError`."""
    java_version: int = 0
    """The oldest Java that loads all its classes."""
    loader_literals: set[str] = field(default_factory=set)
    """The strings in the classes that may choose its libraries."""
    wheel: WheelContents | None = None
    bundle_libraries: dict[str, list[str]] = field(default_factory=dict)
    """The paths in OSGi's `Bundle-NativeCode`, each with its processors. An empty one stands for any."""
    is_native_code_optional: bool = False
    """That header ends with `*`, so the bundle also resolves where no clause matches."""
    min_sdk: str = ""
    """The `minSdkVersion` of an AAR's manifest."""
    declared_libraries: list[str] | None = None
    """The `uses-native-library` entries of an AAR's manifest. None without such a manifest."""

    @property
    def is_jar(self) -> bool:
        return self.path.endswith(".jar")

    @property
    def is_aar(self) -> bool:
        return self.path.endswith(".aar")

    @property
    def is_java(self) -> bool:
        return self.path.endswith((".jar", ".aar", ".apk"))

    @property
    def is_wheel(self) -> bool:
        return self.path.endswith(".whl")

    def read(self, member: str, content: bytes) -> None:
        """Add what a manifest says."""
        if reader := _reader(member):
            reader(self, content.decode(errors="replace"))

    def read_class(self, member: str, content: bytes) -> None:
        """Add a class's native methods, Java version and string literals."""
        methods = list(jni_methods([content]))
        self.native_methods += methods
        if methods and b"java/lang/UnsatisfiedLinkError" in content:
            self.optional_methods.update(methods)
        # An older Java ignores these classes.
        if "META-INF/versions/" not in member and not member.endswith("module-info.class"):
            self.java_version = max(self.java_version, java_version(content))
        if self.is_jar and any(word in content for word in _LOADER_WORDS):
            with suppress(Damaged):
                self.loader_literals.update(string_literals(content))


def is_metadata(member: str) -> bool:
    return _reader(member) is not None


def _read_pom(metadata: Metadata, text: str) -> None:
    for dependency in text.split("<dependency>")[1:]:
        entry = dependency.partition("</dependency>")[0]
        if not re.search(r"<scope>\s*test", entry):
            metadata.dependencies += re.findall(r"<artifactId>\s*([^<\s]+)", entry)[:1]


def _read_package_json(metadata: Metadata, text: str) -> None:
    with suppress(ValueError, TypeError, AttributeError, RecursionError):
        package = json.loads(text)
        for kind in ("dependencies", "optionalDependencies", "peerDependencies"):
            metadata.dependencies += map(str, package.get(kind, ()))


def _read_jar_manifest(metadata: Metadata, text: str) -> None:
    """Read `Bundle-NativeCode`, whose clauses have paths and then attributes.

    In a manifest, a line that starts with a space continues the one before.
    """
    if not (found := re.search(r"^Bundle-NativeCode:(.*)", re.sub(r"\r?\n ", "", text), re.MULTILINE)):
        return
    header = re.sub(r'=\s*"([^"]*)"', lambda value: "=" + re.sub("[;,]", " ", value[1]), found[1])
    for clause in header.split(","):
        parts = [part.strip() for part in clause.split(";")]
        metadata.is_native_code_optional |= parts == ["*"]
        processors = re.findall(r";\s*processor\s*=\s*([\w-]+)", clause)
        for path in (part.strip('"').lstrip("/") for part in parts if not re.search(r"=|^\*?$", part)):
            metadata.bundle_libraries.setdefault(path, []).extend(processors or [""])


def _read_android_manifest(metadata: Metadata, text: str) -> None:
    """Read an AAR's manifest. That of an APK is compiled, and is ignored."""
    if "<manifest" in text:
        stated = re.search(r"""minSdkVersion\s*=\s*["']([0-9]{1,4})["']""", text)
        metadata.min_sdk = stated[1] if stated else ""
        metadata.declared_libraries = re.findall(
            r"""<uses-native-library[^<>]*?name\s*=\s*["']([^"']+)""", text
        )


_READERS = {
    re.compile(r"^META-INF/maven/.*/pom\.xml$"): _read_pom,
    re.compile(r"^(package/)?package\.json$"): _read_package_json,
    re.compile(r"^META-INF/MANIFEST\.MF$"): _read_jar_manifest,
    re.compile(r"^AndroidManifest\.xml$"): _read_android_manifest,
}


def _reader(member: str) -> Callable[[Metadata, str], None] | None:
    return next((reader for pattern, reader in _READERS.items() if pattern.search(member)), None)
