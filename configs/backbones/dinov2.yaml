description: DINOv2 ViT-S/14
loader: faunabench.methods.backbones.dinov2:Dinov2
licence: Apache-2.0
citation: "Oquab et al., DINOv2: Learning Robust Visual Features without Supervision, TMLR 2024"
requires: [torch, safetensors]
weights:
  repository: facebook/dinov2-small
  revision: ed25f3a31f01632728cabb09d1542f84ab7b0056
  file: model.safetensors
  megabytes: 88
trained_on: [LVD-142M (no labels)]
settings:
  layers: [-1]
