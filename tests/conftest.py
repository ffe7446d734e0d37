import os
import sys
from pathlib import Path

from hypothesis import settings

from tests.support.tools import REPOSITORY

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")

os.environ["PATH"] = os.pathsep.join(
    [str(Path(sys.executable).parent), os.environ["PATH"], str(REPOSITORY / ".tools" / "conda" / "bin")]
)
