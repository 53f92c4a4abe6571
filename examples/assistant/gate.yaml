catalog: catalog.yaml
policy: policy.yaml
store: sqlite:///gate.db
