"""Jinja2 templates of the files that nativeship writes."""
