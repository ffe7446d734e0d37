{system: cargo}
