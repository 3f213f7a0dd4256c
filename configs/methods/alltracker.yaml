description: AllTracker, dense motion from the prompted frame to every other
loader: faunabench.adapters.alltracker:AllTracker
upstream: alltracker
licence: MIT (none stated for the weights)
citation: "Harley et al., AllTracker: Efficient Dense Point Tracking at High Resolution, ICCV 2025"
requires: [torch, torchvision, einops]
weights: {repository: aharley/alltracker, file: alltracker.pth, megabytes: 66}
trained_on: [Kubric, other point-tracking and optical-flow datasets]
needs:
  forward_only: true
  single_prompt: true
  later_frames: true
  min_frames: 3
  max_frames: 128
  # It imports packages of its own named `nets` and `utils`.
  isolated: true
  full_precision: true
settings: {longer_side: 512, iterations: 4}
typical_ms: 4000
