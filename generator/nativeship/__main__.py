"""`python -m nativeship`."""

from nativeship.cli.main import main

main(prog_name="nativeship")
