repo: HuggingFaceTB/SmolLM2-360M-Instruct
quantization: Q8_0
