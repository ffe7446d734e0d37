from nativeship.packagetypes.wheel.dist_info import as_wheel

__all__ = ["as_wheel"]
