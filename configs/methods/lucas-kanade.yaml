description: Pyramidal Lucas-Kanade, chained from frame to frame
kind: baseline
loader: faunabench.methods.baselines.flow:LucasKanade
licence: Apache-2.0
citation: >-
  Lucas and Kanade, An Iterative Image Registration Technique with an Application to Stereo
  Vision, IJCAI 1981
requires: [cv2]
needs: {single_prompt: true, forward_only: true}
settings: {longer_side: 960, window: 21, levels: 3}
typical_ms: 2
