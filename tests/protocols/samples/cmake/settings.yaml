{libraries: tiny}
