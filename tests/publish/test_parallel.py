"""How many uploads run at once."""

import threading

import pytest

from tests.support.packed import BODY, packed

NINE_JARS = BODY.replace("aarch64]}", "aarch64], axes: {flavour: [a, b, c]}}")


@pytest.mark.parametrize(("setting", "at_once"), [("", 8), ("repo: 4", 4), ("repo: 1", 1)])
def test_the_first_file_goes_alone_and_the_rest_as_the_spec_says(tmp_path, repo, publish, setting, at_once):
    packed(tmp_path, {"repo": repo.entry}, NINE_JARS)
    spec = tmp_path / "matrix.yaml"
    spec.write_text(spec.read_text().replace("publish: {", f"publish: {{parallel-uploads: {{{setting}}}, "))
    counts, running, together = [], set(), threading.Barrier(at_once, timeout=60)

    def interfere(request, act):
        if request.method == "PUT" and request.path.endswith(".jar"):
            running.add(request.path)
            counts.append(len(running))
            if len(counts) > 1:
                together.wait()
            running.remove(request.path)
        return act()

    repo.interfere = interfere
    publish(tmp_path, "release")
    assert (counts[:2], max(counts), len(counts)) == ([1, 1], at_once, 9)
