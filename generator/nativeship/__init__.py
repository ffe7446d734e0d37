"""Ship a C or C++ library to Android, Java and Python users from one matrix.yaml."""

__version__ = "0.2.0"
