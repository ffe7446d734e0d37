"""The package types. The stages reach them only through `registry.PACKAGE_TYPES`.

Each type is a subpackage. Its `__init__` has the keys and the `PackageType`, which `plan` imports. Its
`packing` module has the `Packer`, which only `package` imports. `jvm` and `python` hold what the types
of one ecosystem share.
"""
