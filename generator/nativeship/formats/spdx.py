"""SPDX licence expressions."""


def spdx_expression(license: str) -> str | None:
    """The licence as a canonical SPDX expression, or None if it is free text."""
    from packaging.licenses import InvalidLicenseExpression, canonicalize_license_expression

    try:
        return canonicalize_license_expression(license)
    except InvalidLicenseExpression:
        return None
