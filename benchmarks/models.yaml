# intent-gate bench benchmarks/models.yaml
# The samples are sized for about ten minutes on two cores, once the models are prepared.

models: [smollm2-135m, smollm2-360m, smollm2-1.7b, smollm3-3b]
pipelines: [chat, gate]
exclude: [{model: smollm3-3b, pipeline: chat}]  # the slowest cell

suites:
  curated: {sample: 40}
  decisions: {}

seed: 0
max_tokens: 96
limits: {memory: 2GiB, p95: 3s}
