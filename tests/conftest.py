import os

import pytest
from hypothesis import settings

from tests.support.tools import put_tools_on_path

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")
put_tools_on_path()


@pytest.fixture(autouse=True, scope="session")
def isolated_from_the_machine(tmp_path_factory):
    """No test may reach the machine's Docker, or take the CI run that it is part of for its own."""
    os.environ["DOCKER_HOST"] = f"unix://{tmp_path_factory.getbasetemp()}/no-docker.sock"
    for name in [name for name in os.environ if name.startswith(("GITHUB_", "ACTIONS_", "ANDROID_"))]:
        del os.environ[name]
