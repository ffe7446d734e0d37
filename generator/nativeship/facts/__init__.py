"""Facts about platforms and services, read from the files in `data/`."""
