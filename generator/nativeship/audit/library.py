"""A binary together with its claim."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from nativeship.audit.claim import Claim
from nativeship.audit.native_methods import class_names_in, jni_symbols, registration_texts
from nativeship.audit.python_modules import is_extension_module
from nativeship.audit.scan import SCANNED_ARCHITECTURES
from nativeship.audit.scan.model import CPU_TEST_SYMBOLS, Scan
from nativeship.core.findings import Finding, Place, Severity
from nativeship.facts.backends import builtin_backends
from nativeship.facts.libraries import split_library_name
from nativeship.facts.load import numbers
from nativeship.facts.systems import SystemFacts, default_system, file_name, is_audited, matches, system_facts
from nativeship.formats.binaries import open_images
from nativeship.formats.binaries.classfile import NativeMethod
from nativeship.formats.binaries.model import Binary, Image
from nativeship.formats.binaries.view import Content, release, reporting_damage, texts_in
from nativeship.formats.names import platform_in

# What macOS's `sysctlbyname` is asked, and the files that Linux lists features in.
_CPU_TEST_TEXTS = {
    "aarch64": {"hw.optional.", "hw.cpufamily", "/proc/cpuinfo", "/proc/self/auxv"},
    "x86_64": {"hw.optional.", "machdep.cpu.feat"},
}
GO_BUILD_INFO = "Go buildinf:"
# A module takes NumPy's C API from this object. NumPy 2 moved it from the first package to the second.
NUMPY_API, NUMPY_1, NUMPY_2 = "_ARRAY_API", "numpy.core.", "numpy._core"


@dataclass(frozen=True, kw_only=True)
class Library:
    """One architecture's part of a file, be it a library or a program."""

    path: str
    binary: Binary
    claim: Claim
    slices: tuple[str, ...]
    """All the architectures in its file."""
    scan: Scan | None = None
    texts: frozenset[str] = frozenset()
    """Which of the texts that the rules look for it holds."""
    classes: frozenset[str] = frozenset()
    """The Java classes that it names."""
    mode: int | None = None
    """Its permissions, in an archive that is unpacked with them."""

    @property
    def name(self) -> str:
        return file_name(self.path)

    @property
    def member(self) -> str:
        """Its path in its archive. Empty for a loose file."""
        return self.path.partition("!/")[2]

    @cached_property
    def neutral_name(self) -> tuple[str, ...]:
        """The words of its name, without those for a platform or a word size."""
        words = platform_in(split_library_name(self.name)[0].removeprefix("lib")).rest
        return tuple(filter(None, (re.sub(r"(32|64)$", "", word) for word in words)))

    @property
    def system(self) -> str:
        """The system whose rules apply."""
        return self.claim.os or self.binary.system or default_system(self.binary.format)

    @cached_property
    def facts(self) -> SystemFacts:
        return system_facts(self.system, self.claim.libc or self.binary.libc)

    @property
    def system_and_libc(self) -> str:
        """The system, and the C library where that is not the usual one: `linux` or `linux musl`."""
        is_usual = self.facts.libc == system_facts(self.system).libc
        return self.system if is_usual else f"{self.system} {self.facts.libc}"

    @property
    def platform(self) -> str:
        """The platform in words, such as `linux musl x86_64`. Libraries are grouped by it."""
        is_as_claimed = len(self.slices) == 1 and self.claim.fits_machine(self.binary.arch)
        arch = (is_as_claimed and self.claim.arch) or self.binary.arch
        return " ".join(filter(None, [self.system_and_libc, arch]))

    @cached_property
    def role(self) -> str:
        """What Python or the JVM loads it for, or else empty. Alternative builds have one role."""
        if is_extension_module(self.binary):
            return self.path.rpartition("/")[0] + "/" + self.name.partition(".")[0]
        symbols = jni_symbols(self.binary)
        methods = (name for name in symbols if name.startswith("Java_"))
        return min(methods, default=self.path if symbols else "")

    @property
    def is_installed_by_android(self) -> bool:
        """It is loose, or where Android takes an app's libraries from, and not among the assets."""
        is_in_place = not self.member or self.member.startswith(("jni/", "lib/"))
        return self.facts.installs_libraries_from_apps and is_in_place

    @property
    def cpu_claim(self) -> Claim:
        """Without a stated `march`, a system that runs on no older CPU sets one."""
        march, oldest = self.claim.march, self.facts.oldest_cpus.get(self.binary.arch)
        if not march and oldest and numbers(self.binary.minimum or "0") >= numbers(oldest["since"]):
            march = oldest["march"]
        return replace(self.claim, os=self.system, march=march)

    @property
    def tests_cpu(self) -> bool:
        return self.scan is not None and (self._asks_system or self.scan.cpu_tests > self._start_up_tests)

    @property
    def tests_for_avx(self) -> bool:
        return self.scan is not None and (self._asks_system or self.scan.avx_tests > self._start_up_tests)

    @cached_property
    def _asks_system(self) -> bool:
        imported = {symbol.name for symbol in self.binary.imports}
        imported -= set(self.scan.unrelated_imports if self.scan else ())
        return bool(
            imported & CPU_TEST_SYMBOLS[self.binary.arch] or self.texts & _CPU_TEST_TEXTS[self.binary.arch]
        )

    @property
    def may_hold_getauxval(self) -> bool:
        """It is a static AArch64 program, whose test of the CPU is no import and no special instruction."""
        binary = self.binary
        return (binary.format, binary.arch) == ("ELF", "aarch64") and not (binary.is_library or binary.needed)

    @property
    def uses_vcruntime(self) -> bool:
        return any(name.lower().startswith("vcruntime") for name in self.binary.needed)

    @property
    def debug_runtimes(self) -> list[str]:
        return [name for name in self.binary.needed if matches(name, self.facts.debug_runtimes)]

    @property
    def _start_up_tests(self) -> int:
        """The start-up code that MSVC links into every x86-64 DLL has one function that tests the CPU.

        In a debug build it counts as the library's own, since the scan cannot tell which code it guards.
        """
        return int(self.uses_vcruntime and self.binary.arch == "x86_64" and not self.debug_runtimes)

    def finding(
        self, rule: str, problem: str, help: str, detail: str = "", severity: Severity = "error"
    ) -> Finding:
        """`problem` follows its name: "needs libomp.so"."""
        name = f"{self.name} ({self.binary.arch})" if len(self.slices) > 1 else self.name
        return Finding(rule, f"{name} {problem}", (Place(self.path),), help, severity, detail)


def read_libraries(
    path: str, content: Content, claim: Claim, with_scan: bool, methods: Sequence[NativeMethod] = ()
) -> list[Library]:
    """Read all that the rules need, so that the content need not be kept. `methods` are its jar's."""
    with reporting_damage(path):
        images = open_images(content)
        binaries = [image.binary() for image in images]
        release(content)
        slices, libraries = tuple(binary.arch for binary in binaries), []
        for image, binary in zip(images, binaries, strict=True):
            library = Library(path=path, binary=binary, claim=claim, slices=slices)
            if with_scan and binary.arch in SCANNED_ARCHITECTURES and is_audited(library.system):
                library = _scanned(library, image, len(content))
            sought = [*_sought_texts(library), *registration_texts(binary, methods)]
            classes = frozenset(class_names_in(content, binary, methods))
            libraries.append(replace(library, texts=frozenset(texts_in(content, sought)), classes=classes))
    return libraries


def _scanned(library: Library, image: Image, file_size: int) -> Library:
    from nativeship.audit.scan.run import scan

    allowed = library.cpu_claim.allowed_features(library.binary.arch)
    return replace(library, scan=scan(image, library.binary, file_size, allowed))


def _sought_texts(library: Library) -> Iterable[str]:
    if library.scan and library.scan.uses and not library.tests_for_avx:
        yield from _CPU_TEST_TEXTS[library.binary.arch]
    if library.scan and "lse" in library.scan.uses:
        yield GO_BUILD_INFO
    if is_extension_module(library.binary):
        yield from (NUMPY_API, NUMPY_1, NUMPY_2)
    if library.claim.backend:
        yield from builtin_backends()[library.claim.backend].traces
    if library.facts.installs_libraries_from_apps:
        for backend in builtin_backends().values():
            yield from filter(None, [backend.vendor_library, *backend.loader_traces])
            yield from [f"\0{backend.entry_point}\0"] if backend.entry_point else []
