"""Upload packages, in a way that a re-run can finish."""
