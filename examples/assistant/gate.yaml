catalog: handlers:CATALOG
policy: policy.yaml
store: sqlite:///gate.db
model: null   # the reader alone; with smollm2-1.7b, a language model writes the messages
