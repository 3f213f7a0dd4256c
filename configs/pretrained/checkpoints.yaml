# What a training can start from. Those with `page` instead of `weights` have no direct link.
resnet18-imagenet:
  weights: {repository: timm/resnet18.a1_in1k, file: model.safetensors, megabytes: 47,
            revision: 491b427b45c94c7fb0e78b5474cc919aff584bbf}
resnet50-imagenet:
  weights: {repository: timm/resnet50.a1_in1k, file: model.safetensors, megabytes: 102,
            revision: 767268603ca0cb0bfe326fa87277f19c419566ef}
resnet101-imagenet:
  weights: {repository: timm/resnet101.a1_in1k, file: model.safetensors, megabytes: 179}
dinov2-s:
  weights: {repository: facebook/dinov2-small, file: model.safetensors, megabytes: 88,
            revision: ed25f3a31f01632728cabb09d1542f84ab7b0056}
vit-b-mae:
  weights: {repository: timm/vit_base_patch16_224.mae, file: model.safetensors, megabytes: 343}
vit-l-mae:
  weights: {repository: timm/vit_large_patch16_224.mae, file: model.safetensors, megabytes: 1213}

hrnet-w32-imagenet:
  weights: {repository: &mmpose "https://download.openmmlab.com/mmpose", megabytes: 165,
            file: pretrain_models/hrnet_w32-36af842e.pth}
hrnet-w48-imagenet:
  weights: {repository: *mmpose, megabytes: 310,
            file: pretrain_models/hrnet_w48-8ef0771d.pth}
hrformer-s-imagenet:
  weights: {repository: *mmpose, megabytes: 55,
            file: pretrain_models/hrformer_small-09516375_20220226.pth}
hrformer-b-imagenet:
  weights: {repository: *mmpose, megabytes: 200,
            file: pretrain_models/hrformer_base-32815020_20220226.pth}
resnet50-coco:
  weights: {repository: *mmpose, megabytes: 136,
            file: top_down/resnet/res50_coco_256x192-ec54d7f3_20200709.pth}
resnet101-coco:
  weights: {repository: *mmpose, megabytes: 213,
            file: top_down/resnet/res101_coco_256x192-6e6babf0_20200708.pth}
hrnet-w32-coco:
  weights: {repository: *mmpose, megabytes: 115,
            file: top_down/hrnet/hrnet_w32_coco_256x192-c78dce93_20200708.pth}
hrnet-w48-coco:
  weights: {repository: *mmpose, megabytes: 255,
            file: top_down/hrnet/hrnet_w48_coco_256x192-b9e0b3ab_20200708.pth}
hrformer-s-coco:
  weights: {repository: *mmpose, megabytes: 32,
            file: top_down/hrformer/hrformer_small_coco_256x192-b657896f_20220226.pth}
hrformer-b-coco:
  weights: {repository: *mmpose, megabytes: 174,
            file: top_down/hrformer/hrformer_base_coco_256x192-66cee214_20220226.pth}
resnet50-ap10k:
  animals: true
  weights: {repository: *mmpose, megabytes: 136,
            file: animal/resnet/res50_ap10k_256x256-35760eb8_20211029.pth}
resnet101-ap10k:
  animals: true
  weights: {repository: *mmpose, megabytes: 213,
            file: animal/resnet/res101_ap10k_256x256-9edfafb9_20211029.pth}
hrnet-w32-ap10k:
  animals: true
  weights: {repository: *mmpose, megabytes: 115,
            file: animal/hrnet/hrnet_w32_ap10k_256x256-18aac840_20211029.pth}
hrnet-w48-ap10k:
  animals: true
  weights: {repository: *mmpose, megabytes: 255,
            file: animal/hrnet/hrnet_w48_ap10k_256x256-d95ab412_20211029.pth}

vit-b-coco: &vitpose {page: "https://github.com/ViTAE-Transformer/ViTPose"}
vit-l-coco: *vitpose
vit-b-ap10k: &aptv2 {animals: true, page: "https://github.com/ViTAE-Transformer/APTv2#zero-shot-results"}
vit-l-ap10k: *aptv2
# None was released.
hrformer-s-ap10k: {animals: true}
hrformer-b-ap10k: {animals: true}
