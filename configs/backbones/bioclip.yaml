description: BioCLIP ViT-B/16
loader: faunabench.methods.backbones.bioclip:Bioclip
licence: MIT
citation: "Stevens et al., BioCLIP: A Vision Foundation Model for the Tree of Life, CVPR 2024"
requires: [torch, torchvision, open_clip, pydantic, yaml]
libraries: [open-clip-torch]
torch_only: true
weights:
  repository: imageomics/bioclip
  file: open_clip_pytorch_model.bin
  companions: [open_clip_config.json]
  megabytes: 599
trained_on: [CLIP's image and text pairs, TreeOfLife-10M (taxa)]
settings:
  layers: [-4, -3, -2, -1]
