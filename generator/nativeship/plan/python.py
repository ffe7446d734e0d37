from nativeship.packagetypes.python.names import import_name

__all__ = ["import_name"]
