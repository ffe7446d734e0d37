import sys
from pathlib import Path

import click

from nativeship.check.wiring import analyse
from nativeship.cli.options import directory_option, format_option
from nativeship.cli.report import conclude, print_findings, say
from nativeship.core.findings import Finding, Place, counted, has_errors
from nativeship.core.layout import SPEC_FILE


@click.command("check")
@directory_option
@click.option(
    "--graph", is_flag=True, help="Print each binary's way to its registry as Mermaid, with breaks marked."
)
@format_option()
def command(graph: bool, report_format: str) -> None:
    """Find what would break a release.

    Checks matrix.yaml, the generated files, and the wiring of every workflow and POM. The last
    needs no matrix.yaml, so it works on a hand-written pipeline as it stands.

    \b
    Examples:
      nativeship check
      nativeship check -C ../other-project --graph
    """
    root = Path.cwd()
    findings: list[Finding] = []
    if has_spec := (root / SPEC_FILE).exists():
        # Only here, so that a repository without a spec does not wait for the generator to load.
        from nativeship.check.project import check_project

        findings, wiring = check_project(root)
    else:
        wiring = analyse(root)
        if (root / "matrix.yml").exists():
            advice = f"if it is nativeship's, rename it to {SPEC_FILE}"
            place = Place("matrix.yml")
            findings.append(Finding("no-spec", "matrix.yml is not read", (place,), advice, "warning"))
    findings += wiring.findings
    if graph:
        say(wiring.mermaid())
        print_findings(findings, report_format, err=True)
        sys.exit(has_errors(findings))
    read = [SPEC_FILE] * has_spec + wiring.files
    nothing = f"Nothing to check: there is no {SPEC_FILE}, workflow or POM here."
    conclude(findings, report_format, f"No findings in {counted(len(read), 'file')}." if read else nothing)
