- id: tamis-scan
  name: Scan agent skills with Tamis
  description: Holds a commit that adds or changes a skill, agent or hook that fails `tamis scan`.
  entry: tamis scan --no-log --changed
  language: python
  require_serial: true
