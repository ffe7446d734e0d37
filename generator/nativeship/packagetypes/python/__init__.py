"""What the package types for Python indexes share."""
