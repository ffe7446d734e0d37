"""Read where a Java project expects and packs its native libraries."""
