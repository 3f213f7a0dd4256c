description: Follows the animal with a tight crop, matches its keypoints and steadies them with flow
kind: feature matcher
loader: faunabench.methods.follow.tracker:Follow
licence: Apache-2.0
requires: [torch, cv2]
backbone: dinov2
needs: {later_frames: true}
tuned_on: ["BADJA's bear, dog and horsejump-low", DeepLabCut's open-field mouse, synthetic clips]
typical_ms: 90
settings:
  patches: 560
  prompt_views: 2
  causal: false
  batch: 0
  search: true
  turn: true
  whiten: true
  propagate: true
  steady: true
