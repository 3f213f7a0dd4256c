description: Dense inverse search optical flow, chained from frame to frame
kind: baseline
loader: faunabench.methods.baselines.flow:DisFlow
licence: Apache-2.0
citation: Kroeger et al., Fast Optical Flow using Dense Inverse Search, ECCV 2016
requires: [cv2]
needs: {single_prompt: true, forward_only: true}
settings: {longer_side: 960}
typical_ms: 15
