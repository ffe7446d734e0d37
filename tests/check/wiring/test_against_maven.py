"""The model of Maven puts the same binaries into the same jars as Maven does."""

import zipfile

import pytest

from nativeship.check.wiring import analyse
from tests.support.tools import need, run, write_files
from tests.support.wiring import edited, pipeline

FOLDERS = {
    "macos-aarch64-libraries": "src/main/resources/com/example/tone",
    "linux-libraries-cuda": "src/main/resources_cuda/com/example/tone",
    "android-libraries-opencl": "natives/opencl/lib/arm64-v8a",
}


@pytest.mark.slow
@pytest.mark.parametrize("profiles", ["cuda,opencl-android", "cuda", "opencl-android,!cuda"])
def test_each_binary_is_in_the_jar_that_the_analysis_says(profiles, tmp_path):
    files = edited(pipeline("jars"), "sign,cuda,opencl-android", profiles)
    (flow,) = analyse(write_files(tmp_path, files)).trace.flows
    (release,) = (each for each in flow.publishers if each.job.id == "publish-release")
    modelled = {
        (file.jar.classifier, "/".join([*file.inside[:-1], file.origin.name]))
        for file in release.files
        if file.origin and file.origin.name in FOLDERS
    }

    write_files(tmp_path, {f"{folder}/{name}.so": "" for name, folder in FOLDERS.items()})
    run(need("mvn"), "--batch-mode", "--quiet", "-P", profiles, "package", cwd=tmp_path)
    real = {
        (jar.stem.removeprefix("tone-1.0.0").lstrip("-"), name.removesuffix(".so"))
        for jar in (tmp_path / "target").glob("*.jar")
        for name in zipfile.ZipFile(jar).namelist()
        if name.endswith(".so")
    }
    assert modelled == real != set()
