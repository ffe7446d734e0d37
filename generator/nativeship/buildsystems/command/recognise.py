"""A `command` to start from, for a project that is built with autotools or a Makefile."""

import re
from collections.abc import Sequence
from pathlib import Path, PurePosixPath

from nativeship.model.build_system import DetectedProject

_AC_INIT = re.compile(r"AC_INIT\(\s*\[?([\w .+-]+)\]?\s*,\s*\[?(\d[\w.+-]*)?")
_MAKES_A_SHARED_LIBRARY = re.compile(r"-shared\b|-dynamiclib|\.so\b|LT_INIT|PROG_LIBTOOL")
# Where a Makefile has one of these, its default target may build only a static library or the tests.
_SHARED_TARGET = re.compile(
    r"^(?:(?:lib)?[-_]?shared(?:[-_]?lib)?|dynamic|library)(?= *:(?!=))", re.MULTILINE
)
# Each script gets the source folder, {build} and {out}. A copy keeps variants from sharing their objects.
_START = """\
rm -rf "$2/copy" && mkdir "$2/copy"
tar -C "$1" --exclude ./dist --exclude .git --exclude '*.o' --exclude '*.lo' --exclude '*.so' \\
  --exclude '*.so.*[0-9]' --exclude '*.dylib' --exclude '*.dll' -cf - . | tar -C "$2/copy" -xf -
cd "$2/copy"
"""
_CONFIGURE = """\
export CFLAGS="-O2 -fPIC $NATIVESHIP_CFLAGS"
export CXXFLAGS="$CFLAGS" LDFLAGS="$NATIVESHIP_LDFLAGS"
[ -f configure ] || autoreconf --install
./configure --host="$NATIVESHIP_HOST" --enable-shared --disable-static
make -j4
"""
# CFLAGS and LDFLAGS would replace a Makefile's own, or be replaced by them. So our flags go in CC.
_MAKE = """\
flags="-O2 -fPIC -Wno-unused-command-line-argument $NATIVESHIP_CFLAGS $NATIVESHIP_LDFLAGS"
flags=$(printf %s "$flags" | sed 's/[$]/$$/g') # or make would expand $ORIGIN
make -j4 CC="${CC:-cc} $flags" CXX="${CXX:-c++} $flags"\
"""
_END = """\
find . -type f \\( -name '*.so' -o -name '*.so.*[0-9]' -o -name '*.dylib' -o -name '*.dll' \\) \\
  -exec cp {} "$3" \\;
"""


def recognise(root: Path, files: Sequence[str]) -> DetectedProject | None:
    paths = [
        path for path in map(PurePosixPath, files) if path.name in ("configure.ac", "Makefile", "GNUmakefile")
    ]
    texts = {path: (root / path).read_text("utf-8-sig", "replace") for path in paths}
    if not (shared := [path for path in paths if _MAKES_A_SHARED_LIBRARY.search(texts[path])]):
        return None
    source = shared[0].parent
    autoconf = texts.get(source / "configure.ac")
    named = _AC_INIT.search(autoconf or "")
    make = " ".join([_MAKE, *_SHARED_TARGET.findall(texts[shared[0]])])
    script = _START + (_CONFIGURE if autoconf else f"{make}\n") + _END
    return DetectedProject(
        name=named[1].replace(" ", "-") if named else root.resolve().name,
        version=(named and named[2]) or "",
        settings={"command": ["sh", "-ec", script, "build", str(source), "{build}", "{out}"]},
    )
