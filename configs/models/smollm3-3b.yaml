repo: HuggingFaceTB/SmolLM3-3B
quantization: Q4_0
