"""Finish the wheels that a build yielded: check their names, strip, repair, audit and test them."""
