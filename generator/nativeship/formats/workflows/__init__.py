"""Read GitHub workflows into jobs, matrix legs and steps, and record what each step does to files.

`read` is the entry point, and `model` has the types that it returns. Nothing here judges a workflow.
"""
