"""Compile a variant and collect what it yields."""
