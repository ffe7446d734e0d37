{system: pep517, python: py3}
