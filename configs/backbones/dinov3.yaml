description: DINOv3 ViT-B/16
loader: faunabench.methods.backbones.dinov3:Dinov3
licence: DINOv3 License
citation: Siméoni et al., DINOv3, arXiv 2508.10104, 2025
requires: [torch, torchvision, timm, pydantic, yaml]
libraries: [timm]
torch_only: true
weights:
  repository: timm/vit_base_patch16_dinov3.lvd1689m
  file: model.safetensors
  companions: [config.json]
  megabytes: 343
trained_on: [LVD-1689M (no labels)]
settings:
  layers: [-1]
