from nativeship.packagetypes.wheel.contents import as_wheel

__all__ = ["as_wheel"]
