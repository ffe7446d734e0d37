"""Workflows as GitHub reads them: expressions, matrices, jobs, steps and the events that start them."""
