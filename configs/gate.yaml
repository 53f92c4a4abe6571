# The bundled defaults, spelled out. docs/config.md describes every key.
# Paths are relative to this file. `intent-gate init` writes a set of files to edit.

model: smollm2-1.7b   # a preset in models/, a .gguf file, or null for the reader alone
catalog: catalog.yaml
policy: ../policies/default.yaml
# store: sqlite:///gate.db   # by default, gate.db in the user's data folder

mode: enforce         # or shadow: decide and record, but open no tickets
screen: full          # light needs no language model; off lets every utterance through
downloads: true       # false forbids fetching models

decoding:
  temperature: 0
  max_tokens: 256
  retries: 1

queue:
  size: 32
  deadline: 60s

limits:
  utterance_chars: 1000
  output_chars: 65536
  nesting: 32
  steps: 8
