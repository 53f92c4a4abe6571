# Commands run in this folder find this file; elsewhere, pass it with --config.
# In Python: Gate.from_config("gate.yaml"). Paths are relative to this file.
# After an edit, `intent-gate doctor` checks it.

# The language model: a preset (smollm2-1.7b, smollm2-360m, smollm3-3b, qwen2.5-1.5b), or one of
#   ./model.gguf
#   {repo: Qwen/Qwen2.5-1.5B-Instruct-GGUF, file: qwen2.5-1.5b-instruct-q4_k_m.gguf}
#   {url: "http://localhost:11434/v1", name: "qwen2.5:1.5b"}
#   null, if your own planner calls the model and the gate only checks
model: smollm2-1.7b

catalog: catalog.yaml   # what the assistant can do
policy: policy.yaml     # what may run, and what a person must approve

# Tickets and the journal: sqlite:///FILE, postgresql://USER@HOST/NAME, or null for neither.
store: sqlite:///gate.db

# shadow decides and records, but opens no tickets, so nothing can run through the gate.
mode: enforce

# What keeps conversation from becoming an action: full, light (no language model) or off.
screen: full

replay:
  dataset: dataset.jsonl   # what `intent-gate replay` scores
