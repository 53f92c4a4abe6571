repo: HuggingFaceTB/SmolLM2-1.7B-Instruct
quantization: Q4_0
