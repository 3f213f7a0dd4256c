extends: bootstapir
description: BootsTAPIR in its causal form, one frame at a time
loader: faunabench.adapters.tapir:CausalTapir
weights: {file: bootstap/causal_bootstapir_checkpoint.pt}
needs: {later_frames: false, forward_only: true, single_prompt: true, max_frames: null}
typical_ms: 400
