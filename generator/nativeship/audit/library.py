"""A binary together with its claim and the results of reading it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

from nativeship.audit.claim import Claim
from nativeship.audit.native_methods import jni_symbols
from nativeship.audit.python_modules import is_extension_module
from nativeship.audit.scan.model import CPU_TEST_SYMBOLS, Scan
from nativeship.core.findings import Finding, Place, Severity
from nativeship.facts.libraries import split_library_name
from nativeship.facts.load import numbers
from nativeship.facts.systems import SystemFacts, default_system, file_name, matches, system_facts
from nativeship.formats.binaries.model import Binary
from nativeship.formats.names import platform_in

# What macOS's `sysctlbyname` is asked, and the files that Linux lists features in.
CPU_TEST_STRINGS = {
    "aarch64": {"hw.optional.", "hw.cpufamily", "/proc/cpuinfo", "/proc/self/auxv"},
    "x86_64": {"hw.optional.", "machdep.cpu.feat"},
}
GO_BUILD_INFO = "Go buildinf:"
# A module takes NumPy's C API from this object. NumPy 2 moved it from the first package to the second.
NUMPY_API, NUMPY_1, NUMPY_2 = "_ARRAY_API", "numpy.core.", "numpy._core"


@dataclass(frozen=True, kw_only=True)
class Library:
    """A library or a program in the audit. A file with several architectures yields one for each."""

    path: str
    """As findings show it. In an archive it is like `demo.jar!/linux/libdemo.so`."""
    binary: Binary
    claim: Claim
    slices: tuple[str, ...]
    """All the architectures in its file."""
    scan: Scan | None = None
    strings: frozenset[str] = frozenset()
    """The strings that the rules look for and that the file holds."""
    classes: frozenset[str] = frozenset()
    """The Java classes that it may look up by name."""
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
    def base_name(self) -> tuple[str, ...]:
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
    def module_id(self) -> str:
        """What identifies a Python extension module or a JNI library. Empty for any other binary.

        Alternative builds of one module, as for several CPUs or Pythons, have the same id.
        """
        if is_extension_module(self.binary):
            return self.path.rpartition("/")[0] + "/" + self.name.partition(".")[0]
        symbols = jni_symbols(self.binary)
        methods = (name for name in symbols if name.startswith("Java_"))
        return min(methods, default=self.path if symbols else "")

    @property
    def is_installed_by_android(self) -> bool:
        """Whether Android installs it with an app: it is loose, or in `jni/` or `lib/` of an archive."""
        is_in_place = not self.member or self.member.startswith(("jni/", "lib/"))
        return self.facts.installs_libraries_from_apps and is_in_place

    @property
    def cpu_claim(self) -> Claim:
        """The claim for the scan. Without a stated `march`, it has the oldest CPU that its system runs on."""
        march, oldest = self.claim.march, self.facts.oldest_cpus.get(self.binary.arch)
        if not march and oldest and numbers(self.binary.minimum or "0") >= numbers(oldest["since"]):
            march = oldest["march"]
        return replace(self.claim, os=self.system, march=march)

    @property
    def tests_cpu(self) -> bool:
        """Whether its own code finds out what the CPU has."""
        return self.scan is not None and (self._asks_system or self.scan.cpu_tests > self._msvc_tests)

    @property
    def tests_for_avx(self) -> bool:
        return self.scan is not None and (self._asks_system or self.scan.avx_tests > self._msvc_tests)

    @cached_property
    def _asks_system(self) -> bool:
        """Whether it imports a function, or names a file or a key, that tells what the CPU has."""
        imported = {symbol.name for symbol in self.binary.imports}
        imported -= set(self.scan.unrelated_imports if self.scan else ())
        return bool(
            imported & CPU_TEST_SYMBOLS[self.binary.arch] or self.strings & CPU_TEST_STRINGS[self.binary.arch]
        )

    @property
    def is_static_aarch64_program(self) -> bool:
        """Such a program has its own copy of `getauxval`, so its test of the CPU cannot be seen."""
        binary = self.binary
        return (binary.format, binary.arch) == ("ELF", "aarch64") and not (binary.is_library or binary.needed)

    @property
    def uses_vcruntime(self) -> bool:
        return any(name.lower().startswith("vcruntime") for name in self.binary.needed)

    @property
    def debug_runtimes(self) -> list[str]:
        return [name for name in self.binary.needed if matches(name, self.facts.debug_runtimes)]

    @property
    def _msvc_tests(self) -> int:
        """The number of tests of the CPU that belong to MSVC's start-up code: one in every x86-64 DLL.

        In a debug build it counts as the library's own, since the scan cannot tell which code it guards.
        """
        return int(self.uses_vcruntime and self.binary.arch == "x86_64" and not self.debug_runtimes)

    def with_minimum(self, minimums: Mapping[str, str]) -> "Library":
        """A copy that claims the version that `minimums` has for its system: `api` for Android."""
        stated = minimums.get(self.facts.minimum.option)
        return replace(self, claim=replace(self.claim, minimum=stated)) if stated else self

    def finding(
        self, rule: str, problem: str, help: str, detail: str = "", severity: Severity = "error"
    ) -> Finding:
        """A finding about this library. `problem` is the rest of the sentence: "needs libomp.so"."""
        name = f"{self.name} ({self.binary.arch})" if len(self.slices) > 1 else self.name
        return Finding(rule, f"{name} {problem}", (Place(self.path),), help, severity, detail)
