- id: nativeship-check
  name: nativeship check
  description: Find missing wiring, and generated files that no longer match matrix.yaml.
  entry: nativeship check
  language: python
  files: (^matrix\.yaml|^\.github/.*|^packaging/.*|pom\.xml)$
  pass_filenames: false
- id: nativeship-generate
  name: nativeship generate
  description: Regenerate the workflow and the packaging descriptors when matrix.yaml changes.
  entry: nativeship generate
  language: python
  files: ^matrix\.yaml$
  pass_filenames: false
