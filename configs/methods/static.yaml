description: Points stay where they were marked
kind: baseline
loader: faunabench.methods.baselines.static:Static
licence: Apache-2.0
needs: {single_prompt: true, frames_between: false}
typical_ms: 0
