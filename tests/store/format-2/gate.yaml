catalog: catalog.yaml
policy: policy.yaml
store: sqlite:///gate.db
model: null
screen: off
journal: {retention: null}
replay: {dataset: cases.jsonl}
nightly: {report: null, metrics: {file: gate.prom}}
