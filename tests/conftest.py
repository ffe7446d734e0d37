from hypothesis import settings

from tests.support.tools import put_tools_on_path

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")
put_tools_on_path()
