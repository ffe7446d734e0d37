# What the audit knows about Pyodide. Its C and C++ libraries are part of the main module, and have no names.
libraries: []
