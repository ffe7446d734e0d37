"""What the generated workflow does on a runner, beside the commands that a maintainer runs."""
