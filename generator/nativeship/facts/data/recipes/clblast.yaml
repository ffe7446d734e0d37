rules:
  - defines: {TUNERS: OFF}
