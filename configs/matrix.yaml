# intent-gate bench configs/matrix.yaml
# The samples are sized for about half an hour on two cores, once the models are prepared.

models:
  - {preset: smollm2-135m, quantization: Q8_0}
  - {preset: smollm2-360m, quantization: Q8_0}
  - {preset: smollm2-1.7b, quantization: Q4_0}
decodings: [greedy]
pipelines: [raw, chat, schema, gate]

exclude:
  # The slowest cells.
  - {model: smollm2-1.7b, pipeline: raw}
  - {model: smollm2-1.7b, pipeline: schema, suites: [copy]}

include:
  - {model: smollm2-360m, quantization: Q4_0, pipeline: chat}
  - {model: smollm2-360m, quantization: Q4_0, pipeline: gate, suites: [curated]}
  - {model: smollm2-135m, pipeline: chat, decoding: {temperature: 0.7, seed: 1, repeats: 3}}
  - {model: smollm2-135m, pipeline: schema, decoding: {repeats: 2}, suites: [curated]}

suites:
  curated: {sample: 60}
  copy: {sample: 20}
  decisions: {}

seed: 0
max_tokens: 96
limits: {memory: 2GiB, p95: 3s}
