description: BootsTAPNext, a recurrent video transformer, one frame at a time
loader: faunabench.adapters.tapnext:TapNext
upstream: tapnet
licence: Apache-2.0
citation: "Zholus et al., TAPNext: Tracking Any Point (TAP) as Next Token Prediction, 2025"
requires: [torch, torchvision, einops]
weights:
  repository: https://storage.googleapis.com/dm-tapnet
  file: tapnext/bootstapnext_ckpt.npz
  megabytes: 777
trained_on: [Kubric, unlabelled real video]
needs: {forward_only: true, full_precision: true}
typical_ms: 4000
