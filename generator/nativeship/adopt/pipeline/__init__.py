"""Import a hand-written GitHub Actions pipeline.

`read` turns the workflows into the values of `model`. `spec` writes those as a draft, and `compare` checks a
plan against them.
"""
