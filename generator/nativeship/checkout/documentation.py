"""Files that only people and GitHub read. A build that is seen to read one still depends on it."""

import re

_DOCUMENTATION = re.compile(
    r"""(?x)
    .*\.(md|markdown|rst|adoc)
    | (.*/)?(README|CHANGELOG|CHANGES|NEWS|AUTHORS|CONTRIBUTORS|LICEN[CS]E|COPYING|NOTICE|CODEOWNERS)(\.txt)?
    | (.*/)?docs?/.*\.(png|jpe?g|gif|svg|webp|ico|pdf|html|css)
    | (\.\./)*\.github/(workflows/.*|ISSUE_TEMPLATE/.*|dependabot\.ya?ml|FUNDING\.yml)
    """
)


def is_documentation(path: str) -> bool:
    return bool(_DOCUMENTATION.fullmatch(path))
