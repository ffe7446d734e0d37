"""What a wheel says about itself, and what its Python code imports first."""

import re
import zipfile
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

from nativeship.audit.archives import is_file
from nativeship.audit.wheel_imports import ModuleImport, first_imports

_MAX_TEXT_SIZE = 8 << 20
_LOADS_DLLS = re.compile(r"add_dll_directory|DllDirector|LoadLibrary|(?i:cdll|windll)|dlopen|[\"']PATH[\"']")


@dataclass(frozen=True)
class WheelContents:
    """What the rules take from a wheel's metadata and Python code."""

    sizes: Mapping[str, int]
    """The real size of each file."""
    info_folders: list[str]
    """Its `.dist-info` folders. A valid wheel has one."""
    record: Mapping[str, str]
    """The size that RECORD gives each file, which may be empty."""
    fields: Mapping[str, list[str]]
    """The fields of METADATA, by their names in lower case."""
    imports: list[ModuleImport]
    """What importing its top-level packages surely imports."""
    loads_dlls: bool
    """Some of its Python code loads DLLs, or extends their search path."""
    has_start_up_code: bool
    """A `.pth` file runs code when Python starts."""

    @property
    def requirements(self) -> list[str]:
        """Its `Requires-Dist` entries, without those of extras."""
        return [
            each for each in self.fields.get("requires-dist", ()) if "extra" not in each.partition(";")[2]
        ]


def read_wheel(archive: zipfile.ZipFile) -> WheelContents:
    sizes = {each.filename: each.file_size for each in archive.infolist() if is_file(each)}

    def read(name: str) -> str:
        """A file's text after a line break, so that every line follows one. Empty if absent or huge."""
        if sizes.get(name, _MAX_TEXT_SIZE) >= _MAX_TEXT_SIZE:
            return ""
        return "\n" + archive.read(name).decode(errors="replace").replace("\r\n", "\n")

    folders = sorted({top for name in sizes if (top := name.partition("/")[0]).endswith(".dist-info")})
    info, fields = "".join(folders[:1]), defaultdict(list)
    for name, value in re.findall(r"\n([\w-]+): *(.*)", read(f"{info}/METADATA").partition("\n\n")[0]):
        fields[name.lower()].append(value.strip())
    rows = re.findall(r'\n"?(.+?)"?,[^,\n]*,(\d*)(?=\n|\Z)', read(f"{info}/RECORD"))
    has_dlls = any(name.lower().endswith(".dll") for name in sizes)
    code = sorted(
        (name for name in sizes if name.endswith((".py", ".pth"))), key=lambda name: name.count("/")
    )
    return WheelContents(
        sizes=sizes,
        info_folders=folders,
        record={path.replace("\\", "/"): size for path, size in rows},
        fields=fields,
        imports=first_imports(sizes, read),
        loads_dlls=has_dlls and any(_LOADS_DLLS.search(read(name)) for name in code),
        has_start_up_code=any(
            "\nimport" in read(name) for name in code if name.endswith(".pth") and "/" not in name
        ),
    )
