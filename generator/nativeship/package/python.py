from nativeship.packagetypes.wheel.modules import read_python

__all__ = ["read_python"]
