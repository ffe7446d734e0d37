"""Small real binaries for every platform, from clang and LLVM's linkers alone."""

import shutil
import zipfile
from pathlib import Path

from nativeship.audit.claim import Claim
from nativeship.audit.files import audit_files
from nativeship.audit.variant import audit_variant
from tests.support.plans import plan_of
from tests.support.tools import need, run, write_files

PLAIN = "int answer(void) { return 42; }"
_ANDROID_NOTE = """
__attribute__((section(".note.android.ident"), used, aligned(4)))
static const struct {{ int name_size, size, type; char name[8]; int api; }} note = {{8, 4, 1, "Android", {}}};
"""


def calling(*functions):
    """Source that needs these functions from another library."""
    return "".join(f"void {name}(void); void call_{name}(void) {{ {name}(); }}\n" for name in functions)


def defining(*functions):
    return "".join(f"void {name}(void) {{}}\n" for name in functions)


def _compile(path, target, source, flags):
    path.parent.mkdir(parents=True, exist_ok=True)
    file = write_files(path.parent, {f"{path.name}.c": source}) / f"{path.name}.c"
    options = [f"--target={target}", "-O2", "-w", "-ffreestanding", "-fno-stack-protector", *flags]
    run(need("clang", "ld.lld"), *options, "-c", file, "-o", f"{path}.o")
    file.unlink()
    return Path(f"{path}.o")


def assembly(text, name="answer"):
    """Source for a function with these instructions, which `;` separates."""
    lines = "".join(f"{line.strip()}\\n" for line in text.split(";"))
    return f'__asm__(".text\\n.globl {name}\\n.type {name},%function\\n.p2align 4\\n{name}:\\n{lines}");'


def elf(path, arch="aarch64", source=PLAIN, cflags=(), ldflags=(), system="linux-gnu"):
    code = _compile(path, f"{arch}-{system}", source, ["-fPIC", "-fasynchronous-unwind-tables", *cflags])
    run("ld.lld", "-shared", "--eh-frame-hdr", "-soname", path.name, code, *ldflags, "-o", path)
    code.unlink()
    return path


def android(path, arch="aarch64", source=PLAIN, cflags=(), ldflags=(), api=24, page=16384):
    ldflags = ["-z", f"max-page-size={page}", *ldflags]
    return elf(path, arch, source + _ANDROID_NOTE.format(api), cflags, ldflags, f"linux-android{api}")


def versioned(path, arch, versions):
    """A library to link against. `versions` maps each function to its symbol version."""
    script = "".join(f"{version} {{ global: {name}; }};\n" for name, version in versions.items())
    file = write_files(path.parent, {f"{path.name}.map": script}) / f"{path.name}.map"
    return elf(path, arch, defining(*versions), ldflags=["--version-script", file])


def macho(path, arch="arm64", source=PLAIN, cflags=(), ldflags=(), macos="11.0", install_name=None):
    code = _compile(path, f"{arch}-apple-macos{macos}", source, cflags)
    options = ["-dylib", "-arch", arch, "-platform_version", "macos", macos, macos]
    name = ["-install_name", install_name or f"@rpath/{path.name}"]
    run(need("lld"), "-flavor", "darwin", *options, *name, code, *ldflags, "-o", path)
    code.unlink()
    return path


def fat(path, *slices):
    lipo = Path(shutil.which("lld")).resolve().with_name("llvm-lipo")
    run(need(str(lipo)), "-create", *slices, "-output", path)
    return path


def dll(path, arch="x86_64", source=PLAIN, cflags=(), ldflags=(), exports=("answer",)):
    """Also leaves the import library, as `path.with_suffix(".lib")`."""
    code = _compile(path, f"{arch}-pc-windows-msvc", f"int _fltused;\n{source}", ["-funwind-tables", *cflags])
    options = ["-dll", "-noentry", "-nodefaultlib", *(f"-export:{name}" for name in exports)]
    run(need("lld-link"), *options, code, *ldflags, f"-out:{path}")
    code.unlink()
    return path


def exe(path, arch="x86_64"):
    code = _compile(path, f"{arch}-pc-windows-msvc", PLAIN, [])
    run(need("lld-link"), "-entry:answer", "-subsystem:console", "-nodefaultlib", code, f"-out:{path}")
    code.unlink()
    return path


def zipped(path, members):
    """`members` maps paths inside to files or to their content."""
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, member in members.items():
            archive.writestr(name, member.read_bytes() if isinstance(member, Path) else member)
    return path


def findings(*paths, **claim):
    minimums = {name: str(claim.pop(name)) for name in ("api", "glibc", "macos") if name in claim}
    return audit_files(paths, Claim(**claim), minimums=minimums).findings


def only_error(rule, *paths, **claim):
    (finding,) = findings(*paths, **claim)
    assert (finding.rule, finding.severity) == (rule, "error"), finding
    return finding


def only_warning(rule, *paths, **claim):
    (finding,) = findings(*paths, **claim)
    assert (finding.rule, finding.severity) == (rule, "warning"), finding
    return finding


def built(root, target, *files):
    """The findings for these files as the result of building `target`, which is a target's keys in YAML."""
    (variant,) = plan_of(f"targets: [{{{target}}}]").variants
    return audit_variant(variant, files, root, root / "compile_commands.json")


def rules(found):
    """The rules of the errors, and of the warnings in brackets."""
    return [each.rule if each.severity == "error" else f"({each.rule})" for each in found]


def scan_of(path):
    (library,) = audit_files([path], Claim()).libraries
    return library.scan
