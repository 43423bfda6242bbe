- id: groupaudit
  name: groupaudit
  description: Check that no person, device or site is on two sides of a train/test split.
  entry: groupaudit check
  language: python
  # Train and test must be seen together, whichever of them changed.
  pass_filenames: false
  always_run: true
