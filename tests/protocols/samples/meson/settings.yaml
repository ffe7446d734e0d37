{system: meson}
