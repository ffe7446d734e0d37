"""A stand-in for Docker, on bubblewrap.

Its "image" is this machine's /usr and /etc, without /usr/local and the JDKs. Beyond that, a container sees
only the folders that were mounted and the variables that were passed.
"""

import json
import os
from pathlib import Path

from tests.support.tools import PYTHON_SHEBANG, need, write_files

SCRIPT = """
import json, os, sys

arguments = sys.argv[1:]
with open(sys.argv[0] + ".calls", "a") as calls:
    print(json.dumps(arguments), file=calls)
if not ENGINE_RUNS:
    sys.exit("docker: cannot connect to the engine")
if arguments.pop(0) != "run":
    sys.exit()
mounts, folder = {}, "/"
while arguments[0].startswith("-"):
    option = arguments.pop(0)
    if option == "-w":
        folder = arguments.pop(0)
    elif option == "-v":
        source, target, *mode = arguments.pop(0).split(":")
        if target in mounts:
            sys.exit(f"docker: Duplicate mount point: {target}")
        mounts[target] = ["--ro-bind" if mode == ["ro"] else "--bind", source, target]
    elif option not in ("--rm", "-i"):
        sys.exit(f"docker: the stand-in does not know {option}")
image, *command = arguments
if "absent" in image:
    sys.exit(f"docker: manifest for {image} not found")
print(f"Unable to find image '{image}' locally", flush=True)
options = [*IMAGE, *(part for target in sorted(mounts) for part in mounts[target]), "--chdir", folder]
os.execve(BWRAP, ["bwrap", *options, *command], {"PATH": "/usr/bin:/bin", "HOME": "/root", "IMAGE": image})
"""


def stand_in_docker(folder, engine_runs=True, without=(), image_files=None):
    """`without` names programs to take off the image's PATH. `image_files` maps its further paths to ours."""
    image = ["--dev", "/dev", "--proc", "/proc", "--tmpfs", "/tmp", "--dir", "/root"]
    for path in filter(os.path.exists, ["/usr", "/etc", "/bin", "/sbin", "/lib", "/lib64"]):
        image += (
            ["--symlink", os.path.realpath(path), path]
            if Path(path).is_symlink()
            else ["--ro-bind", path, path]
        )
    for path in filter(os.path.exists, ["/usr/local", "/usr/lib/jvm"]):
        image += ["--tmpfs", path]
    if without:
        (programs := folder / "image-programs").mkdir(parents=True)
        for program in Path("/usr/bin").iterdir():
            if program.name not in without:
                (programs / program.name).symlink_to(program)
        image += ["--ro-bind", str(programs), "/image/bin", "--setenv", "PATH", "/image/bin"]
    for inside, outside in (image_files or {}).items():
        image += ["--ro-bind", str(outside), str(inside)]
    if os.geteuid() == 0:
        image += ["--cap-add", "CAP_CHOWN", "--cap-add", "CAP_DAC_OVERRIDE", "--cap-add", "CAP_FOWNER"]
    constants = f"ENGINE_RUNS, BWRAP, IMAGE = {(engine_runs, need('bwrap'), image)!r}"
    write_files(folder, {"docker": f"{PYTHON_SHEBANG}\n{constants}\n{SCRIPT}", "docker.calls": ""})
    (folder / "docker").chmod(0o755)
    return folder / "docker"


def path_with(docker):
    return {"PATH": f"{docker.parent}{os.pathsep}{os.environ['PATH']}"}


def docker_runs(docker):
    calls = map(json.loads, docker.with_name("docker.calls").read_text().splitlines())
    return [arguments for arguments in calls if arguments[0] == "run"]
