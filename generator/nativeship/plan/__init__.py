"""The plan: every variant, job, artifact, file and destination, named once."""
