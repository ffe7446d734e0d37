"""Start a matrix.yaml from what a repository holds, and add to one."""
