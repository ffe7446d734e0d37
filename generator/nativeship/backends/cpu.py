"""The CPU, which needs no SDK and no driver."""

from nativeship.model.backend import Backend

BACKEND = Backend("cpu")
