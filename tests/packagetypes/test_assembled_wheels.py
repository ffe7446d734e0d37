"""Wheels assembled around a variant's libraries: imports, extension modules, scripts and backends."""

import pytest
from packaging.metadata import Metadata

from nativeship.core.findings import Failure
from nativeship.package.make import make_packages
from nativeship.render.tree import generate
from tests.support.packages import built_project, compiled, packaged, unzipped
from tests.support.tools import need, run, write_files
from tests.support.wheels import installed, pyproject

BODY = "targets: {os: linux, arch: x86_64}\npackages: {wheels: {type: wheel, %s}}\n"
WHEEL = "demo-1.0.0-py3-none-manylinux_2_28_x86_64.whl"
SETUPTOOLS = pyproject(
    "setuptools",
    "setuptools.build_meta",
    """readme = "README.md"
dynamic = ["dependencies"]
classifiers = ["Topic :: Utilities"]
scripts = {demo = "other:main"}
urls = {Homepage = "https://example.com", Docs = "https://example.com/docs"}
[tool.setuptools]
dynamic.dependencies = {file = "requirements.txt"}
packages.find = {where = ["src"], exclude = ["other.internal*"]}
""",
)
PROJECT = {
    "py/pyproject.toml": SETUPTOOLS,
    "py/README.md": "# Démo\n",
    "py/requirements.txt": "six\n",
    "py/src/other/__init__.py": "import six",
    "py/src/other/internal/__init__.py": "",
    "py/src/plugins/extra/__init__.py": "",
}


@pytest.mark.parametrize("name", ["libdemo.so", "libother.so"])
def test_a_wheel_that_cannot_be_imported_is_not_packaged(tmp_path, name):
    files = {"demo/__init__.py": f"import ctypes\nctypes.CDLL(f'{{__path__[0]}}/{name}')\n"}
    plan = built_project(tmp_path, BODY % "from: demo, path: demo", files, compiled)
    if name == "libdemo.so":
        assert not make_packages(plan, tmp_path).warnings
    else:
        with pytest.raises(Failure, match="cannot be imported"):
            make_packages(plan, tmp_path)
        assert not (tmp_path / "dist/packages" / WHEEL).exists()


def test_a_missing_driver_is_no_fault_of_the_wheel(tmp_path):
    files = {"demo/__init__.py": "import ctypes\nctypes.CDLL('libcuda.so.999')\n"}
    plan = built_project(tmp_path, BODY % "from: demo", files)
    assert [each.rule for each in make_packages(plan, tmp_path).warnings] == ["wheel-untested"]


@pytest.mark.parametrize("name", ["_ext.cpython-311-x86_64-linux-gnu.so", "_ext.abi3.so", "_ext.so"])
def test_an_extension_module_is_refused(tmp_path, name):
    def build(variant, folder):
        source = "void *PyModuleDef_Init(void *);\nvoid *PyInit__ext(void) { return PyModuleDef_Init(0); }"
        run(need("cc"), "-shared", "-fPIC", "ext.c", "-o", name, cwd=write_files(folder, {"ext.c": source}))
        return [name]

    with pytest.raises(Failure, match="is a CPython extension module") as refusal:
        packaged(tmp_path, BODY % "path: demo", build=build)
    assert "system: pep517" in refusal.value.findings[0].help


@pytest.mark.parametrize("with_library", [True, False])
def test_a_program_goes_on_the_path(tmp_path, with_library):
    def build(variant, folder):
        libraries = compiled(variant, folder) if with_library else []
        body = "int demo_sum(void);" if with_library else "int demo_sum(void) { return 42; }"
        write_files(
            folder, {"tool.c": f"{body}\nint main(int count, char **_) {{ return demo_sum() + count; }}"}
        )
        run(need("cc"), "tool.c", *libraries, "-Wl,-rpath,$ORIGIN", "-o", "tool", cwd=folder)
        return [*libraries, "tool"]

    wheel = packaged(tmp_path / "project", BODY % "scripts: tool", build=build) / WHEEL
    assert ("demo-1.0.0.data/scripts/tool" in unzipped(wheel)) != with_library
    installed(tmp_path / "venv", "--no-index", wheel)
    run(tmp_path / "venv/bin/tool", "one argument", expect=44)
    with pytest.raises(Failure, match="yields no program `other`"):
        packaged(tmp_path / "project", BODY % "scripts: other", build=build)


@pytest.mark.slow
def test_a_pyproject_gives_what_its_backend_would(tmp_path):
    wheel = unzipped(packaged(tmp_path, BODY % "from: py/pyproject.toml, loader: true", PROJECT) / WHEEL)
    code = {name for name in wheel if not name.startswith("demo")}
    assert code == {"other/__init__.py", "other/native_loader.py", "plugins/extra/__init__.py"}
    assert wheel["demo-1.0.0.dist-info/entry_points.txt"] == b"[console_scripts]\ndemo = other:main\n"
    metadata = Metadata.from_email(wheel["demo-1.0.0.dist-info/METADATA"])
    assert (list(map(str, metadata.requires_dist)), metadata.description) == (["six"], "# Démo\n")
    assert metadata.project_urls == {
        "Homepage": "https://github.com/example/demo",
        "Docs": "https://example.com/docs",
    }
    assert metadata.classifiers[-1] == "Topic :: Utilities"


@pytest.mark.slow
def test_scikit_build_core_gives_its_files_without_compiling(tmp_path):
    more = (
        'license-files = ["legal/*"]\nimport-names = ["demo"]\n[tool.scikit-build]\nwheel.exclude = ["*.md"]'
    )
    files = {
        "pyproject.toml": pyproject("scikit-build-core", "scikit_build_core.build", more),
        "CMakeLists.txt": "not CMake",
        "legal/THIRD.txt": "",
        "src/demo/__init__.py": "",
        "src/demo/notes.md": "",
        "src/demo/libleft.so.1": "of an earlier build",
    }
    packed = make_packages(built_project(tmp_path, BODY % "from: pyproject.toml", files), tmp_path)
    wheel = unzipped(tmp_path / "dist/packages" / WHEEL)
    assert [each.rule for each in packed.warnings] == ["unaudited-binary"]
    assert wheel.keys().isdisjoint({"demo/notes.md", "demo/libleft.so.1"})
    assert "demo-1.0.0.dist-info/licenses/legal/THIRD.txt" in wheel
    metadata = Metadata.from_email(wheel["demo-1.0.0.dist-info/METADATA"])
    assert (metadata.license_files, metadata.import_names) == (["legal/THIRD.txt", "LICENSE"], ["demo"])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("file", "text", "message"),
    [
        (
            "pyproject.toml",
            SETUPTOOLS.replace("Topic :: Utilities", "Environment :: GPU :: OpenCL"),
            "knows no classifier",
        ),
        ("requirements.txt", "six @ https://example.com/six.whl", "direct address"),
        ("requirements.txt", "six>>2", "build backend failed"),
    ],
    ids=["classifier", "address", "syntax"],
)
def test_a_pyproject_that_would_give_a_bad_wheel(tmp_path, file, text, message):
    with pytest.raises(Failure, match=message):
        packaged(tmp_path, BODY % "from: py/pyproject.toml", {**PROJECT, f"py/{file}": text})


@pytest.mark.slow
def test_setuptools_does_not_take_our_folders_for_packages(tmp_path):
    files = {
        "pyproject.toml": pyproject("setuptools", "setuptools.build_meta"),
        "demo/__init__.py": "",
        "vendor/nativeship-1.0-py3-none-any.whl": "",
    }
    plan = built_project(tmp_path, BODY % "from: pyproject.toml, loader: true", files)
    generate(plan.spec, tmp_path)
    make_packages(plan, tmp_path)
    assert "demo/__init__.py" in unzipped(tmp_path / "dist/packages" / WHEEL)
