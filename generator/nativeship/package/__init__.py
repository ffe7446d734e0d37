"""Jars, AARs, wheels and archives from built variants."""
