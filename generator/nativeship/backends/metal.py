"""Apple's Metal, whose SDK is part of Xcode."""

from nativeship.model.backend import Backend

BACKEND = Backend("metal")
