# For tests and for trying the plumbing: too small to rely on.
repo: HuggingFaceTB/SmolLM2-135M-Instruct
quantization: Q8_0
