"""Run a command, and add its CPU seconds to a file: `cpu_time.py FILE COMMAND...`. For Linux.

Unlike `time`, it counts processes that outlive their parent, as strace does.
"""

import ctypes
import os
import resource
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

PR_SET_CHILD_SUBREAPER = 36

if __name__ == "__main__":
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    status = subprocess.call(sys.argv[2:])
    with suppress(ChildProcessError):
        while True:
            os.wait()
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    with Path(sys.argv[1]).open("a") as log:
        print(usage.ru_utime + usage.ru_stime, file=log)
    sys.exit(status)
