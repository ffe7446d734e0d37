"""POMs and `mvn` command lines: which folders a run reads, and which jars it makes of them."""
