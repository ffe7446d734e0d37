"""The values that make up a plan, and the protocols that the stages call.

Paths are relative to the folder of matrix.yaml, with `/`.
"""
