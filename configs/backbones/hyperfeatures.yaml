description: Diffusion Hyperfeatures on Stable Diffusion 1.5, over 50 steps
loader: faunabench.methods.backbones.hyperfeatures:load
licence: OpenRAIL-M (base model)
citation: "Luo et al., Diffusion Hyperfeatures: Searching Through Time and Space for Semantic Correspondence, NeurIPS 2023"
requires: [torch, diffusers, transformers, platformdirs, pydantic, xxhash, yaml]
libraries: [diffusers, transformers]
torch_only: true
weights:
  repository: g-luo/diffusion-hyperfeatures
  file: weights/aggregation_network.pt
  megabytes: 26
base:
  repository: stable-diffusion-v1-5/stable-diffusion-v1-5
  revision: 451f4fe16113bff5a5d2269ed5ad43b0592e9a14
  file: unet/diffusion_pytorch_model.safetensors
  companions:
    - unet/config.json
    - vae/config.json
    - vae/diffusion_pytorch_model.safetensors
    - text_encoder/config.json
    - text_encoder/model.safetensors
    - tokenizer/merges.txt
    - tokenizer/special_tokens_map.json
    - tokenizer/tokenizer_config.json
    - tokenizer/vocab.json
  megabytes: 4267
trained_on: [LAION-5B (captions), SPair-71k (keypoints)]
feature_megabytes: 3.15
settings:
  size: 512
  caption: ""
  steps: 50
