"""Read `meson setup` command lines (mesonbuild.com/Commands.html#setup)."""

from collections.abc import Iterator

from nativeship.adopt.pipeline.tools.run import JobRow, ToolRun, known_values, turned_on
from nativeship.formats.paths import glob_of


def runs(job: JobRow) -> Iterator[ToolRun]:
    for call in (call for call in job.calls if call.runs("meson") and call.words[1:2] == ("setup",)):
        pairs = zip(call.words[1:], call.words[2:], strict=False)
        folders = [word for before, word in pairs if word[:1] != "-" and (before[:1] != "-" or "=" in before)]
        source = glob_of([*folders, ".", "."][1], call.folder)
        given = [*(word[2:] for word in call.words if word.startswith("-D")), *call.options("-D")]
        options = {name: value for name, _, value in (each.partition("=") for each in given) if value}
        settings = {"system": "meson", **job.source(source, "meson.build")}
        settings["defines"] = known_values(options, job, call.step)
        yield ToolRun(
            call.step, call, settings, hints=call.options("--cross-file"), switches=turned_on(options)
        )
