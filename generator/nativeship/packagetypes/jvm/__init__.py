"""What the package types for Maven repositories share."""
